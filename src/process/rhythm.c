/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "process/rhythm.h"

#include "util/macros.h"

#define MIN_MATCHES 3

struct figure rhythm_period(const struct rhythm *rhythm)
{
	if (rhythm->matches < MIN_MATCHES || 2 * rhythm->matches <= rhythm->intervals)
		return figure_absent();
	return figure_measured((double)rhythm->matched_ns / (double)rhythm->matches /
			       NS_PER_SECOND);
}
