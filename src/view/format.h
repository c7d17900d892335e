/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures as people read them. */
#ifndef WAKETOP_VIEW_FORMAT_H
#define WAKETOP_VIEW_FORMAT_H

#include "view/table.h"

/* Apart, so that a column can line up its digits and its units. */
struct quantity {
	char number[32]; /* "~" leads an estimate; "-" is absent */
	const char *unit; /* static; may be empty */
};

/* With `ascii`, microseconds are "us". A rate has no unit: its column's title says "/s". */
struct quantity format_quantity(enum unit unit, struct figure figure, bool ascii);

/* The number and its unit in one string. */
const char *format_figure(struct arena *arena, enum unit unit, struct figure figure, bool ascii);

/* One character for each value, scaled to the largest; only zero is blank. */
const char *format_sparkline(struct arena *arena, struct series series, bool ascii);

/* Any cell in one string. */
const char *format_cell(struct arena *arena, const struct cell *cell, bool ascii);

#endif
