/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The usual time between a consumer's activations, by majority vote, in constant space. */
#ifndef WAKETOP_PROCESS_RHYTHM_H
#define WAKETOP_PROCESS_RHYTHM_H

#include <stdint.h>

#include "model/figure.h"

#define RHYTHM_TOLERANCE_DIVISOR 6
#define RHYTHM_REMEMBERED_INTERVALS 6

struct rhythm {
	uint64_t last; /* 0 before the first beat */
	uint64_t candidate_ns;
	uint64_t lead; /* the candidate's votes less all others */
	uint64_t intervals;
	uint64_t matches;
	uint64_t matched_ns;
};

/* Inline, like rhythm_age(), since it also runs inside the kernel. */
static inline void rhythm_beat(struct rhythm *rhythm, uint64_t time)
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
	if (error * RHYTHM_TOLERANCE_DIVISOR <= usual) {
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

/* In seconds; absent unless most intervals agree. */
struct figure rhythm_period(const struct rhythm *rhythm);

/* Between windows: keeps just enough of the past that a slow timer can still be told. */
static inline void rhythm_age(struct rhythm *rhythm)
{
	if (rhythm->intervals <= RHYTHM_REMEMBERED_INTERVALS)
		return;
	const uint64_t mean = rhythm->matches ? rhythm->matched_ns / rhythm->matches : 0;

	rhythm->matches = rhythm->matches * RHYTHM_REMEMBERED_INTERVALS / rhythm->intervals;
	rhythm->lead = rhythm->lead * RHYTHM_REMEMBERED_INTERVALS / rhythm->intervals;
	rhythm->matched_ns = mean * rhythm->matches;
	rhythm->intervals = RHYTHM_REMEMBERED_INTERVALS;
}

#endif
