/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The split of measured watts among base, consumers and devices. */
#include "power/split.h"
#include "support/made_machine.h"
#include "support/unit.h"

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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(model_splits_by_cpu_time_wakeups_and_devices),
		cmocka_unit_test(rapl_is_split_by_frequency_and_core_type),
		cmocka_unit_test(parts_are_never_negative_and_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
