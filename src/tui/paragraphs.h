/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a sheet that are wrapped text, not columns. */
#ifndef WAKETOP_TUI_PARAGRAPHS_H
#define WAKETOP_TUI_PARAGRAPHS_H

#include "tui/sheet.h"

void add_remark(struct sheet *sheet, const struct block *block, const char *text);

/* Side by side, as far as they fit. */
void add_facts(struct sheet *sheet, struct block *block);

/* With `may_fold`, prose that would crowd out the tables below shows only its leading cells. */
void add_prose(struct sheet *sheet, struct block *block, bool may_fold);

#endif
