/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one hardware or software counter counted in a window. Estimates were multiplexed. */
#ifndef WAKETOP_MODEL_COUNTER_H
#define WAKETOP_MODEL_COUNTER_H

#include <stddef.h>

#include "model/figure.h"

struct counter_result {
	const char *name;
	struct figure count;
	struct figure counted_share; /* of the time, 0 to 1; below 1 it took turns with others */
	struct figure *by_cpu; /* one for each of the result's CPUs */
	struct figure *by_consumer; /* one for each of its consumers; absent for the kernel's */
};

#endif
