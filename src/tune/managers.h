/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Other programs that change the same settings, and may change them back. */
#ifndef WAKETOP_TUNE_MANAGERS_H
#define WAKETOP_TUNE_MANAGERS_H

#include "sys/sysroot.h"

enum manager {
	MANAGER_TLP = 1,
	MANAGER_TUNED = 2,
	MANAGER_PPD = 4,
};

/* The set of those that are active. Reads the name of every process. */
unsigned managers_find(struct sysroot *root);

/* Such as "TLP, TuneD"; NULL for the empty set. */
const char *managers_name(struct arena *arena, unsigned managers);

#endif
