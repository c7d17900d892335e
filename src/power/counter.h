/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tally fed by a running count of energy, as RAPL and some hwmon sensors keep. */
#ifndef WAKETOP_POWER_COUNTER_H
#define WAKETOP_POWER_COUNTER_H

#include <stdint.h>

#include "power/meter.h"
#include "power/tally.h"

/* No package or sensor draws more. A count that says so was reset, or ran on through a suspend. */
#define COUNTER_MOST_WATTS 2000.0

struct energy_counter {
	struct tally tally;
	double joules_per_count;
	uint64_t range; /* where it wraps; 0 if it never does */
	uint64_t last;
	bool has_last;
	bool has_moved;
};

/* `count` is NULL if it could not be read. */
void energy_counter_feed(struct energy_counter *counter, const uint64_t *count,
			 const struct stretch *stretch);

#endif
