/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A number that knows where it came from. A zeroed figure is absent, and absent is never 0. */
#ifndef WAKETOP_MODEL_FIGURE_H
#define WAKETOP_MODEL_FIGURE_H

#include <stdbool.h>

enum figure_state {
	FIGURE_ABSENT,
	FIGURE_MEASURED,
	FIGURE_ESTIMATED,
};

struct figure {
	double value;
	enum figure_state state;
};

static inline struct figure figure_absent(void)
{
	return (struct figure){ 0, FIGURE_ABSENT };
}

static inline struct figure figure_measured(double value)
{
	return (struct figure){ value, FIGURE_MEASURED };
}

static inline struct figure figure_estimated(double value)
{
	return (struct figure){ value, FIGURE_ESTIMATED };
}

static inline bool figure_present(struct figure figure)
{
	return figure.state != FIGURE_ABSENT;
}

/* The sum of those that are present; an estimate if either is one. */
static inline struct figure figure_add(struct figure a, struct figure b)
{
	return (struct figure){ a.value + b.value, a.state > b.state ? a.state : b.state };
}

/* Absent unless the divisor is above zero. */
static inline struct figure figure_per(struct figure figure, double divisor)
{
	return divisor > 0 ? (struct figure){ figure.value / divisor, figure.state }
			   : figure_absent();
}

/* Likewise, and held within 0 and 1: a part and its whole may come from different clocks. */
static inline struct figure figure_share(struct figure part, double whole)
{
	struct figure share = figure_per(part, whole);

	share.value = share.value > 1 ? 1 : share.value > 0 ? share.value : 0;
	return share;
}

#endif
