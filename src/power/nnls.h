/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Non-negative least squares, worked on the normal equations. */
#ifndef WAKETOP_POWER_NNLS_H
#define WAKETOP_POWER_NNLS_H

#include <stdbool.h>
#include <stddef.h>

#define NNLS_MAX_TERMS 128

/* For a design matrix A and observations y. The arrays are the caller's. */
struct normal_equations {
	size_t count; /* of terms */
	double *gram; /* A'A, count by count */
	double *moments; /* A'y */
	double squares; /* y'y */
};

/* Minimises |Ax - y| over x >= 0, with the terms not `allowed` at 0. Returns |Ax - y| squared. */
double nnls_solve(const struct normal_equations *equations, const bool *allowed, double *x);

/* Solves A'A x = right over the `chosen` terms, whatever the signs. The others are 0. */
void normal_solve(const struct normal_equations *equations, const bool *chosen, const double *right,
		  double *x);

#endif
