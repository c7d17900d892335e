/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters of --counter, by group of consumers. */
#ifndef WAKETOP_VIEW_COUNTERS_H
#define WAKETOP_VIEW_COUNTERS_H

#include "view/view.h"

/* One figure for each of the groups, in `arena`. */
struct figure *counter_by_group(struct arena *arena, const struct result *result,
				const struct counter_result *counter, const struct groups *groups);

/* Adds one group's counts to the page behind its row, if there are counters. */
void add_group_counters(const struct view *view, struct page *page, const struct groups *groups,
			size_t group);

#endif
