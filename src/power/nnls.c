/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lawson and Hanson's active set method. */
#include "power/nnls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* Keeps two terms that always move together from making the system singular. */
#define RIDGE 1e-11
/* A term that would remove less than this share of y'y is rounding noise. */
#define LEAST_GAIN 1e-16

static void factorise(const struct normal_equations *equations, const size_t *terms, size_t count,
		      double *lower)
{
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j <= i; j++) {
			const double entry =
				equations->gram[terms[i] * equations->count + terms[j]];
			double rest = entry;

			for (size_t k = 0; k < j; k++)
				rest -= lower[i * count + k] * lower[j * count + k];
			lower[i * count + j] = i == j ? sqrt(fmax(rest, 0) + RIDGE * entry)
						      : rest / lower[j * count + j];
		}
	}
}

void normal_solve(const struct normal_equations *equations, const bool *chosen, const double *right,
		  double *x)
{
	size_t terms[NNLS_MAX_TERMS];
	double work[NNLS_MAX_TERMS];
	size_t count = 0;

	for (size_t i = 0; i < equations->count; i++) {
		x[i] = 0;
		if (chosen[i])
			terms[count++] = i;
	}
	if (!count)
		return;

	double *lower = xcalloc(count * count, sizeof(*lower));
	factorise(equations, terms, count, lower);
	for (size_t i = 0; i < count; i++) {
		work[i] = right[terms[i]];
		for (size_t k = 0; k < i; k++)
			work[i] -= lower[i * count + k] * work[k];
		work[i] /= lower[i * count + i];
	}
	for (size_t i = count; i-- > 0;) {
		for (size_t k = i + 1; k < count; k++)
			work[i] -= lower[k * count + i] * work[k];
		work[i] /= lower[i * count + i];
		x[terms[i]] = work[i];
	}
	free(lower);
}

/* The term's product with the residual. */
static double gradient(const struct normal_equations *equations, const double *x, size_t term)
{
	double sum = equations->moments[term];

	for (size_t i = 0; i < equations->count; i++)
		sum -= equations->gram[term * equations->count + i] * x[i];
	return sum;
}

/* Returns the number of terms if none would help. */
static size_t most_helpful_term(const struct normal_equations *equations, const bool *allowed,
				const bool *active, const double *x)
{
	double best_gain = LEAST_GAIN * equations->squares;
	size_t best = equations->count;

	for (size_t i = 0; i < equations->count; i++) {
		if (!allowed[i] || active[i])
			continue;
		const double slope = gradient(equations, x, i);
		const double gain = slope * slope / equations->gram[i * equations->count + i];
		if (slope > 0 && gain > best_gain) {
			best_gain = gain;
			best = i;
		}
	}
	return best;
}

/* Moves towards the active terms' optimum, dropping each term that reaches 0 on the way. */
static void descend(const struct normal_equations *equations, bool *active, double *x)
{
	for (;;) {
		double target[NNLS_MAX_TERMS];
		size_t blocker = equations->count;
		double step = 1;

		normal_solve(equations, active, equations->moments, target);
		for (size_t i = 0; i < equations->count; i++) {
			if (target[i] < 0 && x[i] / (x[i] - target[i]) <= step) {
				step = x[i] / (x[i] - target[i]);
				blocker = i;
			}
		}
		for (size_t i = 0; i < equations->count; i++)
			x[i] = fmax(x[i] + step * (target[i] - x[i]), 0);
		if (blocker == equations->count)
			return;
		x[blocker] = 0;
		active[blocker] = false;
	}
}

double nnls_solve(const struct normal_equations *equations, const bool *allowed, double *x)
{
	bool active[NNLS_MAX_TERMS] = { false };
	double residual = equations->squares;

	memset(x, 0, equations->count * sizeof(*x));
	for (size_t round = 0; round < 4 * equations->count; round++) {
		const size_t term = most_helpful_term(equations, allowed, active, x);

		if (term == equations->count)
			break;
		active[term] = true;
		descend(equations, active, x);
	}
	for (size_t i = 0; i < equations->count; i++)
		residual -= x[i] * (equations->moments[i] + gradient(equations, x, i));
	return fmax(residual, 0);
}
