/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Two runs, window by window, and what differs between them beyond noise. */
#ifndef WAKETOP_COMPARE_COMPARISON_H
#define WAKETOP_COMPARE_COMPARISON_H

#include "model/comparison.h"
#include "model/result.h"

enum side {
	SIDE_BASELINE,
	SIDE_RUN,
	SIDE_COUNT,
};

struct comparison;

/* `path` is borrowed, also by the results. */
struct comparison *comparison_new(const char *path, bool by_cgroup);
void comparison_free(struct comparison *comparison);

/* All of the baseline's windows come first. */
void comparison_add(struct comparison *comparison, enum side side, const struct result *result);
/* The baseline's file breaks off after those windows. */
void comparison_cut_baseline(struct comparison *comparison);
/* Forgets the run's windows. */
void comparison_restart(struct comparison *comparison);

/* All windows so far. It lives in `arena`. */
const struct comparison_result *comparison_judge(const struct comparison *comparison,
						 struct arena *arena);

#endif
