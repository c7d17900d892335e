/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The usual time between a consumer's activations, by majority vote, in constant space. */
#ifndef WAKETOP_PROCESS_RHYTHM_H
#define WAKETOP_PROCESS_RHYTHM_H

#include <stdint.h>

#include "model/figure.h"

struct rhythm {
	uint64_t last; /* 0 before the first beat */
	uint64_t candidate_ns;
	uint64_t lead; /* the candidate's votes less all others */
	uint64_t intervals;
	uint64_t matches;
	uint64_t matched_ns;
};

void rhythm_beat(struct rhythm *rhythm, uint64_t time);

/* In seconds; absent unless most intervals agree. */
struct figure rhythm_period(const struct rhythm *rhythm);

/* Between windows: keeps just enough of the past that a slow timer can still be told. */
void rhythm_age(struct rhythm *rhythm);

#endif
