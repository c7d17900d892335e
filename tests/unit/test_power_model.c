/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fitter, learning, the split, and the stored model. */
#include <stdlib.h>
#include <string.h>

#include "power/learner.h"
#include "power/model_file.h"
#include "power/split.h"
#include "power/store.h"
#include "support/scratch.h"
#include "support/unit.h"

#define ROWS 200

static const struct input_key cpu_key = { .kind = POWER_INPUT_CPU };
static const struct input_key wakeups_key = { .kind = POWER_INPUT_WAKEUPS };
static const struct input_key rapl_key = { .kind = POWER_INPUT_RAPL };
static const struct input_key panel_key = { POWER_INPUT_DEVICE, "backlight:panel", "panel" };
static const struct input_key camera_key = { POWER_INPUT_DEVICE, "usb:1-2", "Camera" };

static double uniform(uint64_t *seed)
{
	return (double)random_below(seed, 1000000) / 1e6;
}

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

/* 5 W, 3 W a CPU, 0.5 W for 1000 wakeups a second and 4 W of backlight. The camera is always on. */
static struct observation observe(double cpus, double wakeups, double brightness)
{
	struct observation observation = { .source = POWER_SOURCE_BATTERY,
					   .scope = POWER_SCOPE_MACHINE,
					   .watts = 5 + 3 * cpus + 0.5 * wakeups + 4 * brightness };

	activity_add(&observation.activity, &cpu_key, cpus);
	activity_add(&observation.activity, &wakeups_key, wakeups);
	activity_add(&observation.activity, &panel_key, brightness);
	activity_add(&observation.activity, &camera_key, 1);
	return observation;
}

static void teach(struct power_model *model, size_t count)
{
	uint64_t seed = count;

	for (size_t i = 0; i < count; i++) {
		const double cpus = 2 * uniform(&seed);
		const double wakeups = 3 * uniform(&seed);
		const struct observation observation = observe(cpus, wakeups, uniform(&seed));

		assert_true(sample_set_add(&model->set, &observation));
	}
	power_model_fit(model);
}

TEST(device_that_was_always_on_is_part_of_the_base)
{
	const struct observation now = observe(1, 1, 0.5);
	struct power_model model = { 0 };

	teach(&model, 10);
	assert_false(figure_present(power_model_estimate(&model, &now.activity).watts));
	teach(&model, 30);
	assert_near(model.by_activity.fit.base, 5, 1e-6);
	assert_false(figure_present(power_model_part(&model, &now.activity, &camera_key)));
	assert_near(power_model_estimate(&model, &now.activity).watts.value, 10.5, 1e-6);
	assert_false(power_model_estimate(&model, &now.activity).extrapolated);

	const struct observation busy = observe(8, 1, 0.5);
	assert_true(power_model_estimate(&model, &busy.activity).extrapolated);
	sample_set_clear(&model.set);
}

TEST(a_device_keeps_its_coefficient_when_the_kernel_renumbers_it)
{
	static const struct {
		const char *before[3]; /* id, name, part_of */
		const char *after[3];
		enum device_kind kind;
		bool same;
	} cases[] = {
		{ { "radio:rfkill0", "hci0" }, { "radio:rfkill7", "hci0" }, DEVICE_RADIO, true },
		{ { "radio:rfkill0", "hci0" }, { "radio:rfkill0", "phy0" }, DEVICE_RADIO, false },
		{ { "backlight:amdgpu_bl0" }, { "backlight:amdgpu_bl1" }, DEVICE_BACKLIGHT, true },
		{ { "backlight:amdgpu_bl0" }, { "backlight:ddcci1" }, DEVICE_BACKLIGHT, false },
		{ { "gpu:card0", "G", "pci:2" }, { "gpu:card1", "G", "pci:2" }, DEVICE_GPU, true },
		{ { "gpu:card0", "G", "pci:2" }, { "gpu:card0", "G", "pci:3" }, DEVICE_GPU, false },
	};
	struct arena *arena = arena_new();

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct input_key keys[2];

		for (size_t boot = 0; boot < 2; boot++) {
			const char *const *words = boot ? cases[i].after : cases[i].before;
			const struct device_result device = { .kind = cases[i].kind,
							      .id = words[0],
							      .name = words[1],
							      .part_of = words[2] };

			keys[boot] = input_key_of_device(arena, &device);
		}
		assert_int_equal(input_key_equals(&keys[0], &keys[1]), cases[i].same);
	}
	arena_free(arena);
}

TEST(rapl_guides_the_estimate_where_it_does_better)
{
	struct power_model model = { 0 };
	struct observation observation;
	uint64_t seed = 5;

	for (size_t i = 0; i < 40; i++) {
		const double vector_watts = 2 * uniform(&seed);
		const double cpus = uniform(&seed);

		observation = observe(cpus, 0, uniform(&seed));
		observation.watts += vector_watts;
		activity_add(&observation.activity, &rapl_key, 1 + 3 * cpus + vector_watts);
		sample_set_add(&model.set, &observation);
	}
	power_model_fit(&model);
	assert_true(model.by_activity.error > 0.02);
	assert_near(power_model_estimate(&model, &observation.activity).watts.value,
		    observation.watts, 1e-6);
	sample_set_clear(&model.set);
}

TEST(counters_guide_the_estimate_while_they_are_counted)
{
	static const struct input_key misses_key = { POWER_INPUT_COUNTER, "misses", "misses" };
	struct power_model model = { 0 };
	struct observation observation;
	uint64_t seed = 5;

	/* The counter is named in the second half only. */
	for (size_t i = 0; i < 80; i++) {
		const double millions = 10 * uniform(&seed);

		observation = observe(uniform(&seed), 0, uniform(&seed));
		observation.watts += 0.2 * millions;
		if (i >= 40)
			activity_add(&observation.activity, &misses_key, millions);
		assert_true(sample_set_add(&model.set, &observation));
	}
	power_model_fit(&model);
	assert_true(model.by_activity.error > 0.02);
	assert_near(power_model_estimate(&model, &observation.activity).watts.value,
		    observation.watts, 1e-6);

	observation = observe(0.5, 0, 0.5);
	assert_near(power_model_estimate(&model, &observation.activity).watts.value,
		    observation.watts + 1, 0.3);
	sample_set_clear(&model.set);
}

TEST(learning_is_bounded_and_keeps_what_is_rare)
{
	const struct observation rare = observe(16, 0, 0);
	struct observation other = observe(0, 0, 0);
	struct power_model model = { 0 };

	sample_set_add(&model.set, &rare);
	teach(&model, 2000);
	assert_int_equal(model.set.count, MAX_LEARNED_SAMPLES);
	assert_near(model.set.samples[0].watts, 53, 1e-9);

	other.source = POWER_SOURCE_RAPL;
	assert_false(sample_set_add(&model.set, &other));
	other.source = POWER_SOURCE_EXTECH;
	assert_true(sample_set_add(&model.set, &other));
	assert_int_equal(model.set.count, 1);
	sample_set_clear(&model.set);
}

static struct result window_of(double seconds, double watts)
{
	return (struct result){ .seconds = seconds,
				.power = { .watts = figure_measured(watts),
					   .source = POWER_SOURCE_BATTERY,
					   .scope = POWER_SCOPE_MACHINE } };
}

TEST(disturbed_windows_are_not_learned_from)
{
	const struct observation calm = observe(0.1, 0.2, 0.5);
	const struct observation busy = observe(2, 0.2, 0.5);
	const struct result good = window_of(20, 9);
	struct result bad[] = { good, good, good, good };
	struct learner learner = { 0 };

	bad[0].power.disturbed = true;
	bad[1].suspended_seconds = 120;
	bad[2].health.lost = figure_measured(1);
	bad[3].power.watts.state = FIGURE_ESTIMATED;
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_null(learner_feed(&learner, &bad[i], &calm.activity));

	const struct result first = window_of(5, 12);
	const struct result second = window_of(15, 8);
	assert_null(learner_feed(&learner, &first, &calm.activity));
	assert_near(learner_feed(&learner, &second, &calm.activity)->watts, 9, 1e-9);

	/* The gauge has yet to catch up with the first of these. */
	assert_null(learner_feed(&learner, &good, &busy.activity));
	assert_non_null(learner_feed(&learner, &good, &busy.activity));
}

TEST(a_gauge_lags_behind_the_start_of_a_workload)
{
	const struct observation busy = observe(2, 0.2, 0.5);
	struct consumer make = { .in_workload = true };
	struct result window = window_of(20, 9);

	window.consumers = &make;
	window.consumer_count = 1;
	assert_null(learner_feed(&(struct learner){ 0 }, &window, &busy.activity));
	window.power.source = POWER_SOURCE_RAPL;
	assert_non_null(learner_feed(&(struct learner){ 0 }, &window, &busy.activity));
	window.power.source = POWER_SOURCE_BATTERY;
	window.seconds = 900;
	assert_non_null(learner_feed(&(struct learner){ 0 }, &window, &busy.activity));
}

static void add_consumer(struct result *result, enum consumer_kind kind, double seconds,
			 double wakeups)
{
	*ARENA_PUSH(result->arena, result->consumers, result->consumer_count) =
		(struct consumer){ .kind = kind,
				   .cpu_seconds = figure_measured(seconds),
				   .caused_wakeups = figure_measured(wakeups) };
}

static struct result *machine_at(double watts, double brightness)
{
	struct result *result = result_new();

	result->seconds = 1;
	result->power = window_of(1, watts).power;
	*ARENA_PUSH(result->arena, result->devices, result->device_count) =
		(struct device_result){ .id = "backlight:panel",
					.name = "panel",
					.kind = DEVICE_BACKLIGHT,
					.active = figure_measured(brightness) };
	return result;
}

TEST(model_splits_by_cpu_time_wakeups_and_devices)
{
	const struct observation now = observe(1, 2, 0);
	struct result *result = machine_at(10, 0);
	struct power_model model = { 0 };

	teach(&model, 30);
	add_consumer(result, CONSUMER_PROCESS, 0.75, 0);
	add_consumer(result, CONSUMER_IRQ, 0.25, 2000);
	result->consumers[0].in_workload = true;
	power_split(result, &model, &now.activity);
	assert_near(result->consumers[0].watts.value, 2.25, 1e-6);
	assert_near(result->power.workload_watts.value, 2.25, 1e-6);
	assert_near(result->power.parts[POWER_PART_KERNEL].value, 0.75 + 1, 1e-6);
	assert_near(result->power.parts[POWER_PART_REMAINDER].value, 1, 1e-6);
	/* The panel is off. */
	assert_true(figure_present(result->devices[0].watts) &&
		    result->devices[0].watts.value == 0);
	result_free(result);
	sample_set_clear(&model.set);
}

static void add_package(struct result *result, double watts)
{
	*ARENA_PUSH(result->arena, result->power.domains, result->power.domain_count) =
		(struct power_domain){ .source = POWER_SOURCE_RAPL,
				       .scope = POWER_SCOPE_PACKAGE,
				       .watts = figure_measured(watts) };
}

TEST(rapl_is_split_by_frequency_and_core_type)
{
	const struct power_model none = { 0 };
	const struct activity unknown = { 0 };
	struct result *result = machine_at(20, 1);
	struct cpu_result cpus[] = {
		{ .cpu = 0,
		  .capacity = figure_measured(1),
		  .busy_khz = figure_measured(4e6),
		  .max_khz = figure_measured(4e6) },
		{ .cpu = 1,
		  .capacity = figure_measured(1),
		  .busy_khz = figure_measured(2e6),
		  .max_khz = figure_measured(4e6) },
		{ .cpu = 8, .capacity = figure_measured(0.5) },
	};

	result->cpus = cpus;
	result->cpu_count = COUNT_OF(cpus);
	for (size_t i = 0; i < COUNT_OF(cpus); i++) {
		add_consumer(result, CONSUMER_PROCESS, 1, 0);
		result->consumers[i].usual_cpu = figure_measured(cpus[i].cpu);
	}
	power_split(result, &none, &unknown);
	assert_int_equal(result->power.split, POWER_SPLIT_NONE);
	assert_false(figure_present(result->consumers[0].watts));

	add_package(result, 14);
	power_split(result, &none, &unknown);
	assert_near(result->consumers[0].watts.value, 8, 1e-9);
	assert_near(result->consumers[1].watts.value, 2, 1e-9);
	assert_near(result->consumers[2].watts.value, 4, 1e-9);
	assert_near(result->power.parts[POWER_PART_REMAINDER].value, 6, 1e-9);
	assert_false(figure_present(result->devices[0].watts));
	result_free(result);
}

TEST(parts_are_never_negative_and_add_up)
{
	struct power_model models[2] = { 0 };
	uint64_t seed = 6;

	teach(&models[1], 30);
	for (unsigned round = 0; round < 500; round++) {
		const double watts = 0.5 + 40 * uniform(&seed);
		const double brightness = uniform(&seed);
		const struct observation now = observe(8 * uniform(&seed), round % 10, brightness);
		struct result *result = machine_at(watts, brightness);
		const struct figure *parts = result->power.parts;

		add_package(result, 30 * uniform(&seed));
		for (uint64_t left = random_below(&seed, 5); left > 0; left--)
			add_consumer(result, left % 2 ? CONSUMER_PROCESS : CONSUMER_TIMER,
				     (double)random_below(&seed, 3), round % 3);
		power_split(result, &models[round % 2], &now.activity);

		double by_rows = parts[POWER_PART_BASE].value + parts[POWER_PART_REMAINDER].value +
				 result->devices[0].watts.value;
		double by_parts = 0;
		for (size_t i = 0; i < result->consumer_count; i++) {
			assert_true(result->consumers[i].watts.value >= 0);
			by_rows += result->consumers[i].watts.value;
		}
		for (enum power_part part = 0; part < POWER_PART_COUNT; part++) {
			assert_true(parts[part].value >= 0);
			by_parts += parts[part].value;
		}
		assert_near(by_rows, watts, 1e-6);
		assert_near(by_parts, watts, 1e-6);
		result_free(result);
	}
	sample_set_clear(&models[1].set);
}

TEST(file_keeps_the_samples_and_survives_any_damage)
{
	struct power_model model = { 0 };
	struct sample_set back = { 0 };
	uint64_t seed = 7;

	teach(&model, 8);
	char *text = model_file_format(&model.set, "this");
	assert_int_equal(model_file_parse(text, "that", &back), MODEL_FILE_FOREIGN);
	assert_int_equal(model_file_parse(text, "this", &back), MODEL_FILE_GOOD);
	assert_int_equal(back.count, 8);
	assert_true(input_key_equals(&back.keys[3], &camera_key));
	assert_near(back.samples[7].values[1], model.set.samples[7].values[1], 1e-5);
	sample_set_clear(&back);

	for (size_t at = 0; text[at]; at++) {
		const char kept = text[at];

		sample_set_clear(&model.set);
		text[at] = '\0';
		assert_int_equal(model_file_parse(text, "this", &model.set), MODEL_FILE_DAMAGED);
		text[at] = "0e-9\"[n"[random_below(&seed, 7)];
		model_file_parse(text, "this", &model.set);
		power_model_fit(&model);
		assert_true(isfinite(model.by_activity.fit.base));
		text[at] = kept;
	}
	free(text);
	sample_set_clear(&model.set);
}

static size_t stored_count(struct model_store *store)
{
	struct result *result = result_new();
	struct sample_set set = { 0 };

	assert_true(model_store_load(store, &set, result));
	assert_int_equal(result->note_count, 0);

	const size_t count = set.count;
	sample_set_clear(&set);
	result_free(result);
	return count;
}

TEST(two_runs_add_to_one_file_and_a_calibration_replaces_it)
{
	struct scratch *scratch = scratch_new();
	struct error error;
	struct sysroot *live = sysroot_open(NULL, &error);
	const char *directory = arena_printf(scratch->arena, "%s/state", scratch->path);
	struct model_store *stores[] = { model_store_new(live, directory),
					 model_store_new(live, directory) };
	struct power_model model = { 0 };

	teach(&model, 3);
	assert_int_equal(stored_count(stores[0]) + stored_count(stores[1]), 0);
	assert_false(sysroot_exists(live, "%s", directory));
	assert_int_equal(model_store_add(stores[0], &model.set, &error), 0);
	assert_int_equal(model_store_add(stores[1], &model.set, &error), 0);
	assert_int_equal(stored_count(stores[0]), 6);

	model.set.samples[0].from_calibration = true;
	assert_int_equal(model_store_add(stores[0], &model.set, &error), 0);
	assert_int_equal(stored_count(stores[1]), 3);

	scratch_write(scratch, "damaged meanwhile", "/state/power-model.json");
	assert_true(model_store_add(stores[0], &model.set, &error) < 0);
	assert_string_equal(sysroot_text(scratch->root, scratch->arena, "/state/power-model.json"),
			    "damaged meanwhile");

	sample_set_clear(&model.set);
	model_store_free(stores[0]);
	model_store_free(stores[1]);
	sysroot_close(live);
	scratch_free(scratch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(curves_only_where_the_data_bend),
		cmocka_unit_test(no_coefficient_is_negative),
		cmocka_unit_test(uncertainty_covers_the_truth_19_times_in_20),
		cmocka_unit_test(twin_inputs_share_one_coefficient_and_own_up_to_it),
		cmocka_unit_test(device_that_was_always_on_is_part_of_the_base),
		cmocka_unit_test(a_device_keeps_its_coefficient_when_the_kernel_renumbers_it),
		cmocka_unit_test(rapl_guides_the_estimate_where_it_does_better),
		cmocka_unit_test(counters_guide_the_estimate_while_they_are_counted),
		cmocka_unit_test(learning_is_bounded_and_keeps_what_is_rare),
		cmocka_unit_test(disturbed_windows_are_not_learned_from),
		cmocka_unit_test(a_gauge_lags_behind_the_start_of_a_workload),
		cmocka_unit_test(model_splits_by_cpu_time_wakeups_and_devices),
		cmocka_unit_test(rapl_is_split_by_frequency_and_core_type),
		cmocka_unit_test(parts_are_never_negative_and_add_up),
		cmocka_unit_test(file_keeps_the_samples_and_survives_any_damage),
		cmocka_unit_test(two_runs_add_to_one_file_and_a_calibration_replaces_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
