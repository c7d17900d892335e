/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Watts as a base plus one rising curve for each input, which starts at 0. No part of the sum can
 * be negative, and the same rows always give the same fit.
 */
#ifndef WAKETOP_POWER_FIT_H
#define WAKETOP_POWER_FIT_H

#include <stdbool.h>
#include <stddef.h>

#define FIT_MAX_INPUTS 48
#define FIT_FOLDS 5

enum fit_shape {
	SHAPE_LINE,
	SHAPE_ROOT,
	SHAPE_SQUARE,
	SHAPE_COUNT,
};

struct fit_input {
	double resolution; /* over a smaller range than this it never varied; may be infinite */
	bool may_curve;
};

struct fit_row {
	const double *values; /* not negative; NaN in any row keeps that input out of the fit */
	double watts; /* above 0 */
	double weight;
	unsigned fold; /* below FIT_FOLDS; the rows of one fold are held out together */
};

struct fit_problem {
	const struct fit_input *inputs;
	size_t input_count;
	const struct fit_row *rows;
	size_t row_count;
};

struct fit_curve {
	bool varied; /* if not, it has no watts: whatever it draws is in the base */
	double low;
	double high;
	double watts[SHAPE_COUNT]; /* at `high` */
	double uncertainty; /* of their sum, as half of a 95% interval; NaN if unknown */
};

struct fit {
	double base;
	double base_uncertainty;
	struct fit_curve curves[FIT_MAX_INPUTS];
	size_t input_count;
};

void fit_solve(const struct fit_problem *problem, struct fit *fit);

/* The mean of |error| / watts, each fold predicted by a fit of the others; NaN if too few rows. */
double fit_held_out_error(const struct fit_problem *problem);

double fit_curve_watts(const struct fit_curve *curve, double value);
double fit_predict(const struct fit *fit, const double *values);

#endif
