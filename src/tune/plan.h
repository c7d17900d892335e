/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --auto-tune would do with each setting of this machine. */
#ifndef WAKETOP_TUNE_PLAN_H
#define WAKETOP_TUNE_PLAN_H

#include "sys/setting.h"
#include "tune/selection.h"

enum step_verdict {
	STEP_CHANGE,
	STEP_ALREADY_GOOD,
	STEP_EXCLUDED,
	STEP_NOT_ASKED_FOR, /* see the tunable's caution */
	STEP_UNKNOWN,
};

struct step {
	const struct tunable *tunable;
	struct setting setting;
	enum step_verdict verdict;
	const struct pattern *excluded_by;
	bool included;
};

struct plan {
	struct step *steps;
	size_t count;
	struct pattern *unused; /* the patterns that select nothing today */
	size_t unused_count;
};

/* Changes nothing, but may wake a device to read it. The plan lives in `arena`. */
int plan_make(struct sysroot *root, struct arena *arena, const struct selection *selection,
	      struct plan *plan, struct error *error);

#endif
