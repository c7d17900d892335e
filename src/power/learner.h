/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns ordinary windows, of any length, into observations that a model can trust. */
#ifndef WAKETOP_POWER_LEARNER_H
#define WAKETOP_POWER_LEARNER_H

#include "power/samples.h"

/* Zeroed, it has seen nothing. */
struct learner {
	struct observation span; /* the mean of the windows so far */
	double seconds;
	struct activity previous; /* of the span before */
	bool has_previous;
};

/* Returns an observation, valid until the next call, if this window completes one. */
const struct observation *learner_feed(struct learner *learner, const struct result *result,
				       const struct activity *activity);

#endif
