/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which settings --auto-tune is to leave alone, and which it may change despite their caution. */
#ifndef WAKETOP_TUNE_SELECTION_H
#define WAKETOP_TUNE_SELECTION_H

#include "model/tuning.h"
#include "util/error.h"

#define SELECTION_MAX_PATTERNS 1000

struct pattern {
	const char *text;
	const char *origin; /* for messages: an option, or a file and line */
	bool includes; /* or else it excludes */
};

struct selection {
	struct pattern *patterns;
	size_t count;
};

/* Adds the patterns in `list`, which commas or spaces separate. They live in `arena`. */
int selection_add(struct selection *selection, struct arena *arena, bool includes, const char *list,
		  const char *origin, struct error *error);

/* Sets matched[i] for each tunable that the pattern selects. Returns whether there was any. */
bool pattern_select(const struct pattern *pattern, const struct tunable *tunables, size_t count,
		    bool *matched);

/* Whether it may select something on another day. If not, one that selects nothing is a typo. */
bool pattern_is_plausible(const struct pattern *pattern);

#endif
