/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which page is on show: the tab, the details opened from it, and the way back. */
#ifndef WAKETOP_TUI_NAVIGATION_H
#define WAKETOP_TUI_NAVIGATION_H

#include "tui/state.h"

/* `step` is 1, or one less than the number of pages to go backwards. */
void step_tab(struct screen *screen, size_t step);
/* Counts the tabs on show, from 0. */
void pick_tab(struct screen *screen, int position);

void open_detail(struct screen *screen, const char *row_id);
/* Leaves the outermost `keep` open. */
void close_details(struct screen *screen, size_t keep);

void set_filter(struct screen *screen, const char *text);

/* Undoes the filter, the help or the innermost detail. Returns false if there is none. */
bool go_back(struct screen *screen);

#endif
