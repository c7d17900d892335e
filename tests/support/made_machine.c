/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "support/made_machine.h"

#include "support/unit.h"

static const struct input_key cpu_key = { .kind = POWER_INPUT_CPU };
static const struct input_key wakeups_key = { .kind = POWER_INPUT_WAKEUPS };
static const struct input_key panel_key = { POWER_INPUT_DEVICE, "backlight:panel", "panel" };
const struct input_key camera_key = { POWER_INPUT_DEVICE, "usb:1-2", "Camera" };

struct observation observe(double cpus, double wakeups, double brightness)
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

void teach(struct power_model *model, size_t count)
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

struct result window_of(double seconds, double watts)
{
	return (struct result){ .seconds = seconds,
				.power = { .watts = figure_measured(watts),
					   .source = POWER_SOURCE_BATTERY,
					   .scope = POWER_SCOPE_MACHINE } };
}
