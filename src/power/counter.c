/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "power/counter.h"

/* Counts arrive in lumps, so a very short stretch is judged as if it were this long. */
#define LUMP_SECONDS 0.01

static void add_difference(struct energy_counter *counter, uint64_t count, double seconds)
{
	const bool wrapped = count < counter->last;
	const uint64_t counts =
		wrapped ? counter->range - counter->last + count : count - counter->last;
	const double joules = (double)counts * counter->joules_per_count;

	if ((wrapped && counter->range < counter->last) ||
	    joules > COUNTER_MOST_WATTS * (seconds + LUMP_SECONDS)) {
		tally_drop(&counter->tally);
		return;
	}
	/* Virtual machines, and parts that lack a domain, offer counters that never move. */
	counter->has_moved |= counts > 0;
	if (counter->has_moved)
		tally_add(&counter->tally, figure_per(figure_measured(joules), seconds), seconds);
	else
		counter->tally.state = METER_SILENT;
}

void energy_counter_feed(struct energy_counter *counter, const uint64_t *count,
			 const struct stretch *stretch)
{
	if (count && counter->has_last && !stretch->suspended)
		add_difference(counter, *count, stretch->seconds);
	else if (counter->has_last || counter->has_moved)
		tally_drop(&counter->tally);
	else
		counter->tally.state = METER_SILENT;
	counter->has_last = count != NULL;
	if (count)
		counter->last = *count;
}
