/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who else sees a run, live or replayed. All of it is borrowed, and may be zeroed. */
#ifndef WAKETOP_MEASURE_ONLOOKERS_H
#define WAKETOP_MEASURE_ONLOOKERS_H

#include "compare/judge.h"
#include "model/moment.h"

struct onlookers {
	struct judge *judge; /* of each result */
	struct moment_sink timeline;
};

#endif
