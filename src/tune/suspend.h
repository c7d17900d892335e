/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the last system suspend went. */
#ifndef WAKETOP_TUNE_SUSPEND_H
#define WAKETOP_TUNE_SUSPEND_H

#include "model/tuning.h"
#include "sys/sysroot.h"

/*
 * The kernel keeps totals, not a history. What the last suspend did is what the totals have
 * gained since an earlier look, or since boot: start with this zeroed.
 */
struct suspend_watch {
	uint64_t successes;
	uint64_t failures;
	uint64_t asleep_ns;
	enum suspend_result result;
	struct figure seconds;
};

struct last_suspend suspend_read(struct suspend_watch *watch, struct sysroot *root,
				 struct arena *arena);

#endif
