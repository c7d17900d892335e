/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A chart of stacked bars, one for each CPU. */
#ifndef WAKETOP_REPORT_HTML_BAR_CHART_H
#define WAKETOP_REPORT_HTML_BAR_CHART_H

#include "report/html/html.h"

struct bar_part {
	const char *label; /* printable */
	const char *colour; /* a class of the style sheet */
};

struct bar {
	int cpu;
	const char *caption; /* its one figure, beside the bar */
	struct figure *shares; /* for each part, 0 to 1 */
};

struct bar_chart {
	const char *key;
	const char *title;
	const char *note;
	struct bar_part *parts; /* one without a label is kept out of the legend */
	size_t part_count;
	struct bar *bars;
	size_t bar_count;
};

/* Adds a bar whose shares are all absent. The parts come first. */
struct bar *bar_chart_add(struct arena *arena, struct bar_chart *chart, int cpu);

void html_bar_chart(FILE *out, struct arena *arena, const struct bar_chart *chart);

#endif
