/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "process/rhythm.h"

#include "util/macros.h"

#define TOLERANCE_DIVISOR 6
#define MIN_MATCHES 3
#define REMEMBERED_INTERVALS 6

void rhythm_beat(struct rhythm *rhythm, uint64_t time)
{
	const uint64_t last = rhythm->last;

	if (time <= last)
		return;
	rhythm->last = time;
	if (!last)
		return;

	const uint64_t interval = time - last;
	const uint64_t usual = rhythm->candidate_ns;
	const uint64_t error = interval > usual ? interval - usual : usual - interval;

	rhythm->intervals++;
	if (error <= usual / TOLERANCE_DIVISOR) {
		rhythm->lead++;
		rhythm->matches++;
		rhythm->matched_ns += interval;
		rhythm->candidate_ns = usual - usual / 8 + interval / 8;
	} else if (rhythm->lead) {
		rhythm->lead--;
	} else {
		rhythm->candidate_ns = rhythm->matched_ns = interval;
		rhythm->lead = rhythm->matches = 1;
	}
}

struct figure rhythm_period(const struct rhythm *rhythm)
{
	if (rhythm->matches < MIN_MATCHES || 2 * rhythm->matches <= rhythm->intervals)
		return figure_absent();
	return figure_measured((double)rhythm->matched_ns / (double)rhythm->matches /
			       NS_PER_SECOND);
}

void rhythm_age(struct rhythm *rhythm)
{
	if (rhythm->intervals <= REMEMBERED_INTERVALS)
		return;
	const uint64_t mean = rhythm->matches ? rhythm->matched_ns / rhythm->matches : 0;

	rhythm->matches = rhythm->matches * REMEMBERED_INTERVALS / rhythm->intervals;
	rhythm->lead = rhythm->lead * REMEMBERED_INTERVALS / rhythm->intervals;
	rhythm->matched_ns = mean * rhythm->matches;
	rhythm->intervals = REMEMBERED_INTERVALS;
}
