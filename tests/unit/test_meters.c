/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Batteries, RAPL and hwmon, on trees whose readings are scripted against a made-up clock. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "power/meters.h"
#include "support/scratch.h"
#include "support/unit.h"

#define SUPPLIES "/sys/class/power_supply/"
#define POWERCAP "/sys/class/powercap/"
#define HWMON "/sys/class/hwmon/"
#define PMU "/sys/bus/event_source/devices/power/"
#define RANGE 262143999938ULL

struct bench {
	struct scratch *tree;
	struct meter_options options;
	struct meters *meters;
	struct result *result;
};

static int set_up(void **state)
{
	struct scratch *tree = scratch_new();
	struct bench *bench = ARENA_NEW(tree->arena, struct bench, 1);

	bench->tree = tree;
	*state = bench;
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	meters_free(bench->meters);
	if (bench->result)
		result_free(bench->result);
	scratch_free(bench->tree);
	return 0;
}

/* `files` is as in "type=Battery;status=Not charging". */
static void put(struct bench *bench, const char *directory, const char *files)
{
	char *rest = arena_strdup(bench->tree->arena, files);

	for (char *value; (value = strsep(&rest, ";"));) {
		const char *name = strsep(&value, "=");

		scratch_write(bench->tree, value, "%s/%s", directory, name);
	}
}

static void put_number(struct bench *bench, const char *path, uint64_t value)
{
	scratch_write(bench->tree, arena_printf(bench->tree->arena, "%" PRIu64, value), "%s", path);
}

static uint64_t at(double seconds)
{
	return (uint64_t)((1000 + seconds) * 1e9);
}

static void begin(struct bench *bench)
{
	struct error error;

	bench->meters = meters_new(bench->tree->root, &bench->options, &error);
	meters_begin(bench->meters, at(0));
}

static const struct power_result *finish(struct bench *bench, double seconds)
{
	if (bench->result)
		result_free(bench->result);
	bench->result = result_new();
	meters_finish(bench->meters, at(seconds), bench->result);
	return &bench->result->power;
}

static const struct power_result *one_window(struct bench *bench)
{
	begin(bench);
	return finish(bench, 1);
}

static const struct power_domain *domain(const struct power_result *power, const char *id)
{
	static const struct power_domain missing = { .state = METER_STATE_COUNT };

	for (size_t i = 0; i < power->domain_count; i++) {
		if (strcmp(power->domains[i].id, id) == 0)
			return &power->domains[i];
	}
	fail_msg("no domain %s", id);
	return &missing;
}

static void assert_no_watts(const struct power_result *power, const char *reason)
{
	assert_false(figure_present(power->watts));
	assert_false(figure_present(power->seconds_left));
	assert_non_null(strstr(power->why_absent.format, reason));
}

TEST(negative_current_is_a_discharge)
{
	put(*state, SUPPLIES "BAT0",
	    "type=Battery;status=Discharging;current_now=-850000;voltage_now=11400000");

	const struct power_result *power = one_window(*state);
	assert_near(power->watts.value, 9.69, 1e-9);
	assert_int_equal(power->watts.state, FIGURE_MEASURED);
	assert_int_equal(power->scope, POWER_SCOPE_MACHINE);
	assert_false(figure_present(power->seconds_left));
}

TEST(battery_that_counts_charge)
{
	put(*state, SUPPLIES "BAT0",
	    "type=Battery;status=Discharging;current_now=756000;voltage_now=12600000;"
	    "charge_now=1512000;charge_full=3024000;charge_full_design=4032000");

	const struct power_result *power = one_window(*state);
	assert_near(power->watts.value, 9.526, 0.0005);
	assert_near(power->seconds_left.value, 7200, 1e-6);
	assert_near(power->batteries[0].charge.value, 0.5, 1e-9);
	assert_near(power->batteries[0].health.value, 0.75, 1e-9);
}

/* 9 W, from a gauge that moves by 25 mWh every 10 s. */
static void check_slope(struct bench *bench, const char *rate)
{
	put(bench, SUPPLIES "BAT0", "type=Battery;status=Discharging;energy_now=40000000");
	put(bench, SUPPLIES "BAT0", rate);
	begin(bench);
	assert_no_watts(finish(bench, 1), "settling");
	for (unsigned second = 2; second <= 40; second++) {
		put_number(bench, SUPPLIES "BAT0/energy_now", 40000000 - (second + 7) / 10 * 25000);

		const struct power_result *power = finish(bench, second);
		if (second >= 3 && second < 13) {
			assert_int_equal(power->watts.state, FIGURE_ESTIMATED);
			assert_true(power->disturbed);
		} else if (second >= 13) {
			assert_near(power->watts.value, 9, 1e-6);
			assert_int_equal(power->watts.state, FIGURE_MEASURED);
		}
	}
}

TEST(rate_of_zero_gives_the_slope)
{
	check_slope(*state, "power_now=0");
}

TEST(unreadable_rate_gives_the_slope)
{
	check_slope(*state, "power_now/is_a_directory=1");
}

TEST(mouse_is_no_system_battery)
{
	put(*state, SUPPLIES "hidpp_battery_0",
	    "type=Battery;scope=Device;status=Discharging;power_now=500000");

	const struct power_result *power = one_window(*state);
	assert_no_watts(power, "no battery");
	assert_int_equal(power->battery_count, 0);
}

TEST(resting_battery_adds_to_the_time_left)
{
	put(*state, SUPPLIES "BAT0",
	    "type=Battery;status=Not charging;energy_now=20000000;power_now=0");
	put(*state, SUPPLIES "BAT1",
	    "type=Battery;status=Discharging;energy_now=4000000;power_now=8000000");
	put(*state, SUPPLIES "BAT2", "type=Battery;present=0;status=Discharging;power_now=1000000");

	const struct power_result *power = one_window(*state);
	assert_near(power->watts.value, 8, 1e-9);
	assert_near(power->seconds_left.value, 3 * 3600, 1e-6);
	assert_int_equal(power->battery_count, 2);
}

TEST(no_rate_on_mains)
{
	static const char *const statuses[] = { "status=Charging", "status=Unknown", "status=Full",
						"status=Discharging" };
	struct bench *bench = *state;

	put(bench, SUPPLIES "AC", "type=Mains;online=1");
	put(bench, SUPPLIES "BAT0", "type=Battery;energy_now=50000000;power_now=20000000");
	begin(bench);
	for (unsigned i = 0; i < COUNT_OF(statuses); i++) {
		put(bench, SUPPLIES "BAT0", statuses[i]);
		assert_no_watts(finish(bench, i + 1), "Unplug");
		assert_true(meters_next_sample(bench->meters) == UINT64_MAX);
	}
}

TEST(just_unplugged_is_settling)
{
	struct bench *bench = *state;

	put(bench, SUPPLIES "BAT0", "type=Battery;status=Full;energy_now=50000000;power_now=0");
	begin(bench);
	put(bench, SUPPLIES "BAT0", "status=Discharging;power_now=400000");
	assert_no_watts(finish(bench, 2), "settling");
	assert_int_equal(domain(&bench->result->power, "battery")->state, METER_SETTLING);

	put(bench, SUPPLIES "BAT0", "power_now=7000000");
	assert_near(finish(bench, 30)->watts.value, 7, 1e-9);
	assert_true(bench->result->power.disturbed);
	assert_false(finish(bench, 90)->disturbed);
}

TEST(window_partly_on_mains_is_an_estimate)
{
	struct bench *bench = *state;

	put(bench, SUPPLIES "BAT0", "type=Battery;status=Full;power_now=0");
	begin(bench);
	put(bench, SUPPLIES "BAT0", "status=Discharging;power_now=7000000");
	assert_int_equal(finish(bench, 20)->watts.state, FIGURE_ESTIMATED);
	assert_int_equal(finish(bench, 40)->watts.state, FIGURE_MEASURED);

	put(bench, SUPPLIES "BAT0", "status=Charging");
	meters_read_supplies(bench->meters, at(45));
	put(bench, SUPPLIES "BAT0", "status=Discharging");
	meters_read_supplies(bench->meters, at(55));
	assert_near(finish(bench, 60)->watts.value, 7, 1e-9);
	assert_int_equal(bench->result->power.watts.state, FIGURE_ESTIMATED);
}

TEST(rate_is_integrated_and_a_still_gauge_is_read_less)
{
	struct bench *bench = *state;
	unsigned readings = 0;

	put(bench, SUPPLIES "BAT0", "type=Battery;status=Discharging;power_now=20000000");
	begin(bench);
	assert_true(meters_next_sample(bench->meters) == at(5));
	meters_sample(bench->meters, at(5));
	put(bench, SUPPLIES "BAT0", "power_now=8000000");
	assert_near(finish(bench, 20)->watts.value, (5 * 20 + 15 * 8) / 20.0, 1e-9);
	for (uint64_t due; (due = meters_next_sample(bench->meters)) < at(620); readings++)
		meters_sample(bench->meters, due);
	assert_in_range(readings, 20, 22);
}

TEST(ups_says_what_it_covers)
{
	put(*state, SUPPLIES "ups", "type=UPS;status=Discharging;power_now=150000000;capacity=80");

	const struct power_result *power = one_window(*state);
	assert_near(power->watts.value, 150, 1e-9);
	assert_int_equal(power->scope, POWER_SCOPE_UPS);
	assert_near(power->batteries[0].charge.value, 0.8, 1e-9);
}

static void put_zone(struct bench *bench, const char *zone, const char *name, uint64_t energy)
{
	struct arena *arena = bench->tree->arena;

	put(bench, arena_printf(arena, POWERCAP "%s", zone),
	    arena_printf(arena, "name=%s;max_energy_range_uj=%llu;energy_uj=%" PRIu64, name, RANGE,
			 energy));
}

TEST(each_zone_wraps_by_itself)
{
	struct bench *bench = *state;

	put_zone(bench, "intel-rapl:0", "package-0", 262143000000);
	put(bench, POWERCAP "intel-rapl:0:0",
	    "name=dram;max_energy_range_uj=65712999613;energy_uj=65712499613");
	put_zone(bench, "intel-rapl:0:1", "core", 1000000);
	begin(bench);
	put_zone(bench, "intel-rapl:0", "package-0", 4000062);
	put(bench, POWERCAP "intel-rapl:0:0", "energy_uj=1500000");
	put_zone(bench, "intel-rapl:0:1", "core", 4000000);

	const struct power_result *power = finish(bench, 1);
	assert_near(domain(power, "rapl:package-0")->watts.value, 5, 1e-9);
	assert_near(domain(power, "rapl:package-0/dram")->watts.value, 2, 1e-9);
	assert_near(domain(power, "rapl:package-0/core")->watts.value, 3, 1e-9);
	assert_near(power->watts.value, 7, 1e-9);
	assert_int_equal(power->scope, POWER_SCOPE_PACKAGE_AND_MEMORY);
}

static unsigned check_long_window(struct bench *bench)
{
	unsigned readings = 0;

	put_zone(bench, "intel-rapl:0", "package-0", 0);
	begin(bench);
	for (uint64_t due; (due = meters_next_sample(bench->meters)) < at(1800); readings++) {
		put_zone(bench, "intel-rapl:0", "package-0", (due - at(0)) / 5 % RANGE);
		meters_sample(bench->meters, due);
	}
	put_zone(bench, "intel-rapl:0", "package-0", 1800 * 200000000ULL % RANGE);
	assert_near(finish(bench, 1800)->watts.value, 200, 1e-6);
	return readings;
}

TEST(no_wrap_is_missed_in_half_an_hour)
{
	assert_in_range(check_long_window(*state), 1, 15);
}

TEST(sample_period_overrides)
{
	((struct bench *)*state)->options.sample_seconds = 20;
	assert_int_equal(check_long_window(*state), 89);
}

TEST(sample_period_cannot_lose_a_wrap)
{
	((struct bench *)*state)->options.sample_seconds = 3600;
	check_long_window(*state);
}

static void put_laptop_zones(struct bench *bench, uint64_t package, uint64_t platform)
{
	put_zone(bench, "intel-rapl-mmio:0", "package-0", package);
	put_zone(bench, "intel-rapl:0", "psys", platform);
	put_zone(bench, "intel-rapl:1", "package-0", package);
}

TEST(nothing_is_counted_twice)
{
	struct bench *bench = *state;

	put_laptop_zones(bench, 0, 0);
	begin(bench);
	put_laptop_zones(bench, 6000000, 11000000);

	const struct power_result *power = finish(bench, 1);
	assert_int_equal(power->domain_count, 2);
	assert_near(power->watts.value, 11, 1e-9);
	assert_int_equal(power->scope, POWER_SCOPE_PLATFORM);

	/* A psys below its own package is not wired up. */
	put_laptop_zones(bench, 12000000, 11500000);
	assert_near(finish(bench, 2)->watts.value, 6, 1e-9);
	assert_int_equal(bench->result->power.scope, POWER_SCOPE_PACKAGE);
}

static void assert_dropped(const struct bench *bench, const char *name)
{
	assert_int_equal(bench->result->note_count, 1);
	assert_string_equal(bench->result->notes[0].key, "power_reading_dropped");
	assert_string_equal(bench->result->notes[0].text.arguments[0], name);
	assert_true(bench->result->power.disturbed);
}

TEST(impossible_and_failed_readings_are_dropped)
{
	struct bench *bench = *state;

	put_zone(bench, "intel-rapl:0", "package-0", 0);
	put_zone(bench, "intel-rapl:1", "package-1", 0);
	begin(bench);
	put_zone(bench, "intel-rapl:0", "package-0", 4000000000);
	put_zone(bench, "intel-rapl:1", "package-1", 10000000);
	assert_no_watts(finish(bench, 1), "could not be used");
	assert_dropped(bench, "package-0");

	put_zone(bench, "intel-rapl:0", "package-0", 4020000000);
	put_zone(bench, "intel-rapl:1", "package-1", 20000000);
	assert_near(finish(bench, 2)->watts.value, 30, 1e-9);
	assert_int_equal(bench->result->note_count, 0);

	put_zone(bench, "intel-rapl:0", "package-0", 4040000000);
	scratch_remove(bench->tree, POWERCAP "intel-rapl:1/energy_uj");
	assert_no_watts(finish(bench, 3), "could not be used");
	assert_near(domain(&bench->result->power, "rapl:package-0")->watts.value, 20, 1e-9);
	assert_dropped(bench, "package-1");
}

TEST(energy_spent_asleep_is_left_out)
{
	struct bench *bench = *state;

	put_zone(bench, "intel-rapl:0", "package-0", 0);
	begin(bench);
	put_zone(bench, "intel-rapl:0", "package-0", 170000000);
	meters_resume(bench->meters, at(5));
	put_zone(bench, "intel-rapl:0", "package-0", 220000000);
	assert_near(finish(bench, 10)->watts.value, 10, 1e-9);
	assert_int_equal(bench->result->power.watts.state, FIGURE_ESTIMATED);
	assert_dropped(bench, "package-0");
}

TEST(counter_that_stands_still_is_not_zero_watts)
{
	put_zone(*state, "intel-rapl:0", "package-0", 1234);

	const struct power_result *power = one_window(*state);
	assert_no_watts(power, "No meter gives a reading");
	assert_false(figure_present(domain(power, "rapl:package-0")->watts));
}

TEST(amd_core_zone_is_one_core_only)
{
	scratch_write(((struct bench *)*state)->tree, "processor\t: 0\nvendor_id\t: AuthenticAMD",
		      "/proc/cpuinfo");
	put_zone(*state, "intel-rapl:0", "package-0", 0);
	put_zone(*state, "intel-rapl:0:0", "core", 0);
	assert_int_equal(one_window(*state)->domain_count, 1);
}

static void put_pmu(struct bench *bench)
{
	put(bench, PMU, "type=23;cpumask=0,8");
	put(bench, PMU "events",
	    "energy-pkg=event=0x02;energy-pkg.scale=2.3283064365386962890625e-10;"
	    "energy-ram=event=0x03;energy-ram.scale=2.3283064365386962890625e-10");
	put(bench, "/sys/devices/system/cpu/cpu8/topology", "physical_package_id=1");
	put_zone(bench, "intel-rapl:0", "package-0", 0);
}

TEST(pmu_comes_before_powercap)
{
	struct bench *bench = *state;

	put_pmu(bench);
	put(bench, "/readings/pmu/power", "cpu0=0 0;cpu8=0 0");
	begin(bench);
	/* 40, 4, 20 and 2 joules, in units of 2^-32. */
	put(bench, "/readings/pmu/power",
	    "cpu0=171798691840 17179869184;cpu8=85899345920 8589934592");

	const struct power_result *power = finish(bench, 2);
	assert_int_equal(power->domain_count, 4);
	assert_near(domain(power, "rapl:package-1/dram")->watts.value, 1, 1e-9);
	assert_near(power->watts.value, 33, 1e-9);
	assert_true(meters_next_sample(bench->meters) == UINT64_MAX);
}

TEST(powercap_takes_over_from_a_pmu_that_fails)
{
	struct bench *bench = *state;

	put_pmu(bench);
	put(bench, "/readings/pmu/power", "cpu0=0 0;cpu8=0 0");
	begin(bench);
	scratch_remove(bench->tree, "/readings/pmu/power/cpu0");
	assert_no_watts(finish(bench, 1), "could not be used");
	put_zone(bench, "intel-rapl:0", "package-0", 9000000);
	assert_near(finish(bench, 2)->watts.value, 9, 1e-9);
}

TEST(hwmon_sensors)
{
	struct bench *bench = *state;

	put(bench, HWMON "hwmon0/device",
	    "name=power_meter;power1_average=212000000;power1_average_interval=30000");
	put(bench, HWMON "hwmon1", "name=i915;energy1_input=1000000");
	put(bench, HWMON "hwmon2", "name=BAT0;power1_input=5000000;device/type=Battery");
	scratch_link(bench->tree, "../../class/power_supply", HWMON "hwmon2/device/subsystem");
	begin(bench);
	assert_true(meters_next_sample(bench->meters) == at(30));
	put(bench, HWMON "hwmon1", "energy1_input=25000000");

	const struct power_result *power = finish(bench, 2);
	assert_int_equal(power->domain_count, 2);
	assert_near(power->watts.value, 212, 1e-9);
	assert_near(domain(power, "hwmon:hwmon1/energy1")->watts.value, 12, 1e-9);
	assert_int_equal(domain(power, "hwmon:hwmon1/energy1")->scope, POWER_SCOPE_GPU);
}

TEST(opal_system_sensor_is_the_total)
{
	put(*state, HWMON "hwmon0",
	    "name=ibmpowernv;power1_input=90000000;power1_label=Chip 0 ;"
	    "power2_input=410000000;power2_label=System ");
	assert_near(one_window(*state)->watts.value, 410, 1e-9);
}

TEST(gpu_is_neither_woken_nor_kept_awake)
{
	struct bench *bench = *state;
	struct device_result gpu = { .id = "gpu:card0",
				     .kind = DEVICE_GPU,
				     .part_of = "pci:0000:03:00.0",
				     .drives_display = true };

	put(bench, HWMON "hwmon0", "name=amdgpu;power1_average=30000000;power1_input=99000000");
	put(bench, "/sys/devices/0000:03:00.0/power", "control=auto;runtime_status=suspended");
	scratch_link(bench->tree, "../../../devices/0000:03:00.0", HWMON "hwmon0/device");
	assert_int_equal(one_window(bench)->domains[0].state, METER_ASLEEP);
	assert_false(figure_present(bench->result->power.domains[0].watts));

	put(bench, "/sys/devices/0000:03:00.0/power", "runtime_status=active");
	assert_int_equal(finish(bench, 2)->domains[0].state, METER_LEFT_ALONE);

	result_free(bench->result);
	bench->result = result_new();
	bench->result->devices = &gpu;
	bench->result->device_count = 1;
	meters_finish(bench->meters, at(3), bench->result);
	assert_near(bench->result->power.domains[0].watts.value, 30, 1e-9);
	assert_false(figure_present(bench->result->power.watts));
}

TEST(gpu_is_not_charged_for_the_time_that_it_slept)
{
	struct bench *bench = *state;

	put(bench, HWMON "hwmon0", "name=amdgpu;power1_average=30000000");
	put(bench, "/sys/devices/0000:03:00.0/power", "control=auto;runtime_status=suspended");
	scratch_link(bench->tree, "../../../devices/0000:03:00.0", HWMON "hwmon0/device");
	begin(bench);
	meters_sample(bench->meters, at(15));
	put(bench, "/sys/devices/0000:03:00.0/power", "control=on;runtime_status=active");

	const struct figure watts = finish(bench, 20)->domains[0].watts;
	assert_near(watts.value, 30 * 5 / 20.0, 1e-9);
	assert_int_equal(watts.state, FIGURE_ESTIMATED);
	assert_int_equal(finish(bench, 40)->domains[0].watts.state, FIGURE_MEASURED);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BENCH(negative_current_is_a_discharge),
		ON_BENCH(battery_that_counts_charge),
		ON_BENCH(rate_of_zero_gives_the_slope),
		ON_BENCH(unreadable_rate_gives_the_slope),
		ON_BENCH(mouse_is_no_system_battery),
		ON_BENCH(resting_battery_adds_to_the_time_left),
		ON_BENCH(no_rate_on_mains),
		ON_BENCH(just_unplugged_is_settling),
		ON_BENCH(window_partly_on_mains_is_an_estimate),
		ON_BENCH(rate_is_integrated_and_a_still_gauge_is_read_less),
		ON_BENCH(ups_says_what_it_covers),
		ON_BENCH(each_zone_wraps_by_itself),
		ON_BENCH(no_wrap_is_missed_in_half_an_hour),
		ON_BENCH(sample_period_overrides),
		ON_BENCH(sample_period_cannot_lose_a_wrap),
		ON_BENCH(nothing_is_counted_twice),
		ON_BENCH(impossible_and_failed_readings_are_dropped),
		ON_BENCH(energy_spent_asleep_is_left_out),
		ON_BENCH(counter_that_stands_still_is_not_zero_watts),
		ON_BENCH(amd_core_zone_is_one_core_only),
		ON_BENCH(pmu_comes_before_powercap),
		ON_BENCH(powercap_takes_over_from_a_pmu_that_fails),
		ON_BENCH(hwmon_sensors),
		ON_BENCH(opal_system_sensor_is_the_total),
		ON_BENCH(gpu_is_neither_woken_nor_kept_awake),
		ON_BENCH(gpu_is_not_charged_for_the_time_that_it_slept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
