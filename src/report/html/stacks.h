/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A chart of stacked bars, one for each CPU. */
#ifndef WAKETOP_REPORT_HTML_STACKS_H
#define WAKETOP_REPORT_HTML_STACKS_H

#include "report/html/html.h"

struct stack_part {
	const char *label; /* printable */
	const char *colour; /* a class of the style sheet */
};

struct stack {
	int cpu;
	const char *caption; /* its one figure, beside the bar */
	struct figure *shares; /* for each part, 0 to 1 */
};

struct stack_chart {
	const char *key;
	const char *title;
	const char *note;
	struct stack_part *parts; /* one without a label is kept out of the legend */
	size_t part_count;
	struct stack *stacks;
	size_t stack_count;
};

/* Adds a bar whose shares are all absent. The parts come first. */
struct stack *stack_chart_add(struct arena *arena, struct stack_chart *chart, int cpu);

void html_stack_chart(FILE *out, struct arena *arena, const struct stack_chart *chart);

#endif
