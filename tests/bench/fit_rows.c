/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fitter's error on held-out rows. Each line of standard input is a fold, the watts, and the
 * inputs. It prints the mean error with curves allowed, and with lines only.
 */
#include <stdio.h>
#include <stdlib.h>

#include "power/fit.h"
#include "util/arena.h"

static size_t read_row(struct arena *arena, char *line, struct fit_row *row)
{
	double *values = ARENA_NEW(arena, double, FIT_MAX_INPUTS);
	size_t count = 0;

	row->fold = (unsigned)strtoul(line, &line, 10);
	row->watts = strtod(line, &line);
	row->weight = 1;
	row->values = values;
	for (char *end; count < FIT_MAX_INPUTS; line = end, count++) {
		values[count] = strtod(line, &end);
		if (end == line)
			break;
	}
	return count;
}

int main(void)
{
	struct arena *arena = arena_new();
	struct fit_input inputs[FIT_MAX_INPUTS] = { 0 };
	struct fit_problem problem = { .inputs = inputs };
	struct fit_row *rows = NULL;
	char line[2048];

	while (fgets(line, sizeof(line), stdin))
		problem.input_count =
			read_row(arena, line, ARENA_PUSH(arena, rows, problem.row_count));
	problem.rows = rows;

	const double straight = fit_held_out_error(&problem);
	for (size_t i = 0; i < problem.input_count; i++)
		inputs[i].may_curve = true;
	printf("%f %f\n", fit_held_out_error(&problem), straight);
	arena_free(arena);
	return 0;
}
