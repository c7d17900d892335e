/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fitter, on data whose truth is known. */
#include "power/fit.h"
#include "support/unit.h"

#define ROWS 200

struct data {
	double values[ROWS][3];
	struct fit_row rows[ROWS];
	struct fit_input inputs[3];
	struct fit_problem problem;
};

static void make_data(struct data *data, double (*truth)(const double *), double noise,
		      uint64_t seed)
{
	for (unsigned i = 0; i < ROWS; i++) {
		for (size_t j = 0; j < 3; j++) {
			data->values[i][j] = 4 * uniform(&seed);
			data->inputs[j] = (struct fit_input){ 0.1, true };
		}
		data->rows[i] = (struct fit_row){ data->values[i],
						  truth(data->values[i]) *
							  (1 + noise * (2 * uniform(&seed) - 1)),
						  1, i % FIT_FOLDS };
	}
	data->problem = (struct fit_problem){ data->inputs, 3, data->rows, ROWS };
}

static double straight(const double *x)
{
	return 6 + 2 * x[0] + 0.5 * x[1];
}

static double bent(const double *x)
{
	return 6 + 3 * sqrt(x[0]) + 0.5 * x[1] * x[1] + x[2];
}

static double falling(const double *x)
{
	return 10 + 2 * x[0] - x[1];
}

TEST(curves_only_where_the_data_bend)
{
	struct data data;
	struct fit fit;

	make_data(&data, bent, 0, 1);
	fit_solve(&data.problem, &fit);
	assert_near(fit.base, 6, 1e-4);
	assert_near(fit_curve_watts(&fit.curves[0], 1), 3, 1e-4);
	assert_near(fit_curve_watts(&fit.curves[1], 2), 2, 1e-4);
	assert_near(fit_curve_watts(&fit.curves[2], 3), 3, 1e-4);

	make_data(&data, straight, 0.05, 2);
	fit_solve(&data.problem, &fit);
	for (size_t i = 0; i < 3; i++)
		assert_true(fit.curves[i].watts[SHAPE_ROOT] == 0 &&
			    fit.curves[i].watts[SHAPE_SQUARE] == 0);
	/* Noise that is uniform within 5% is 2.5% off on average. */
	assert_near(fit_held_out_error(&data.problem), 0.025, 0.003);
}

TEST(no_coefficient_is_negative)
{
	struct data data;
	struct fit fit;

	make_data(&data, falling, 0, 3);
	fit_solve(&data.problem, &fit);
	assert_true(fit_curve_watts(&fit.curves[1], 4) == 0);
	assert_near(fit_curve_watts(&fit.curves[0], 4), 8, 0.6);
}

TEST(uncertainty_covers_the_truth_19_times_in_20)
{
	unsigned covered = 0;

	for (uint64_t seed = 0; seed < 400; seed++) {
		struct data data;
		struct fit fit;

		make_data(&data, straight, 0.05, seed * 7919);
		data.problem.row_count = 20;
		fit_solve(&data.problem, &fit);
		covered += fabs(fit_curve_watts(&fit.curves[0], fit.curves[0].high) -
				2 * fit.curves[0].high) <= fit.curves[0].uncertainty;
	}
	assert_in_range(covered, 365, 395);
}

TEST(twin_inputs_share_one_coefficient_and_own_up_to_it)
{
	struct data data;
	struct fit fit;

	make_data(&data, straight, 0.01, 4);
	for (size_t i = 0; i < ROWS; i++)
		data.values[i][2] = data.values[i][0];
	fit_solve(&data.problem, &fit);
	assert_near(fit_curve_watts(&fit.curves[0], 1) + fit_curve_watts(&fit.curves[2], 1), 2,
		    0.05);
	assert_true(fit.curves[0].uncertainty > 8);
	assert_true(fit.base_uncertainty < 0.1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(curves_only_where_the_data_bend),
		cmocka_unit_test(no_coefficient_is_negative),
		cmocka_unit_test(uncertainty_covers_the_truth_19_times_in_20),
		cmocka_unit_test(twin_inputs_share_one_coefficient_and_own_up_to_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
