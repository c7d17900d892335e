/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --undo. */
#ifndef WAKETOP_CLI_UNDO_H
#define WAKETOP_CLI_UNDO_H

#include "tune/journal.h"

/*
 * Says what became of each setting; if `quiet`, only of those that did not go back. An error if
 * something is left in the journal.
 */
int undo_tuning(struct journal *journal, struct arena *arena, bool quiet, struct error *error);

#endif
