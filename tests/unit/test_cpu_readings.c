/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the CPU model reads: the topology, the kernel's totals and the hardware's counters. */
#include "cpu_bench.h"

BENCH_TEST(sparse_ids_and_distant_siblings_make_the_right_tree)
{
	static const int core_ids[] = { 0, 1, 2, 4, 5, 6 };

	bench_online(bench, "0-5,8-12");
	for (int i = 0; i < 6; i++) {
		const char *siblings =
			arena_printf(bench->tree->arena, i < 5 ? "%d,%d" : "%d", i, i + 8);

		bench_place(bench, i, 0, core_ids[i], siblings);
		bench_place(bench, i + 8, 0, core_ids[i], siblings);
	}
	bench_begin(bench, false, 0);

	const struct cpu_result *cpus = bench_finish(bench, 1000);
	assert_int_equal(bench->result->cpu_count, 11);
	assert_int_equal(bench->result->core_count, 6);
	assert_int_equal(cpus[9].cpu, 11);
	assert_int_equal(cpus[9].core, 4);
	assert_int_equal(cpus[9].core_index, cpus[3].core_index);
	assert_int_equal(bench->result->cores[cpus[5].core_index].cpu_count, 1);
	assert_int_equal(bench->result->packages[0].cpu_count, 11);
}

BENCH_TEST(a_cpu_that_comes_online_appears)
{
	bench_online(bench, "0-14,16-63");
	bench_begin(bench, false, 0);
	assert_int_equal(bench_finish(bench, 1000)[15].cpu, 16);
	bench_online(bench, "0-1023");
	assert_int_equal(bench_finish(bench, 2000)[15].cpu, 15);
	assert_int_equal(bench->result->cpu_count, 1024);
}

BENCH_TEST(a_lone_thread_is_an_e_core_only_if_it_is_slow)
{
	bench_add_pairs(bench, 3);
	scratch_write(bench->tree, "vendor_id\t: GenuineIntel\nmodel name\t: Test 1",
		      "/proc/cpuinfo");
	for (int cpu = 0; cpu < 3; cpu++)
		bench_write(bench, cpu, "cpufreq/cpuinfo_max_freq",
			    cpu < 2 ? "4700000" : "4500000");
	bench_begin(bench, false, 0);
	assert_null(bench_finish(bench, 1000)[2].type);
	assert_string_equal(bench->result->machine.cpu_model, "Test 1");

	bench_write(bench, 2, "cpufreq/cpuinfo_max_freq", "3400000");
	bench_begin(bench, false, 0);
	const struct cpu_result *cpus = bench_finish(bench, 1000);
	assert_string_equal(cpus[1].type, "P-core");
	assert_string_equal(cpus[2].type, "E-core");
}

BENCH_TEST(disabling_a_state_is_noticed)
{
	bench_add_pairs(bench, 4);
	bench_begin(bench, true, 0);
	assert_false(bench_finish(bench, 1000)[3].idle[C2].disabled);
	for (int cpu = 0; cpu < 4; cpu++)
		bench_write(bench, cpu, "cpuidle/state2/disable", "1");
	assert_true(bench_finish(bench, 2000)[3].idle[C2].disabled);
}

static void set_total(struct bench *bench, int state, const char *file, uint64_t value)
{
	scratch_write(bench->tree, arena_printf(bench->tree->arena, "%ju", (uintmax_t)value),
		      CPUS "/cpu0/cpuidle/state%d/%s", state, file);
}

/* Every total starts past 2^32. */
static void set_growth(struct bench *bench, int state, uint64_t usage, uint64_t ms)
{
	set_total(bench, state, "usage", 5000000000 + usage);
	set_total(bench, state, "time", 5000000000 + ms * 1000);
}

static void set_ticks(struct bench *bench, int busy, int idle)
{
	scratch_write(bench->tree,
		      arena_printf(bench->tree->arena,
				   "cpu  9 9 9 9\ncpu0 %d 0 0 %d 7 0 0 0 0 0\nintr 1", 500 + busy,
				   500 + idle),
		      "/proc/stat");
}

static void begin_counting(struct bench *bench)
{
	bench_add_pairs(bench, 1);
	for (int state = 0; state < STATE_COUNT; state++) {
		set_growth(bench, state, 0, 0);
		set_total(bench, state, "above", 10);
		set_total(bench, state, "below", 10);
	}
	set_ticks(bench, 0, 0);
	bench_write(bench, 0, "cpufreq/stats/time_in_state", "2000000 100\n800000 100");
	bench_begin(bench, false, 0);
}

BENCH_TEST(totals_give_residency_and_wakeups)
{
	begin_counting(bench);
	set_growth(bench, POLL, 5, 1);
	set_growth(bench, C1, 30, 99);
	set_growth(bench, C2, 20, 700);
	set_total(bench, C2, "above", 14);
	set_total(bench, C1, "below", 13);
	set_ticks(bench, 19, 81);
	bench_write(bench, 0, "cpufreq/stats/time_in_state", "2000000 125\n800000 175");

	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_measured(bench->result->wakeups, 50);
	assert_measured(cpu->awake_seconds, 0.2);
	assert_measured(cpu->idle[C2].seconds, 0.7);
	assert_measured(cpu->idle[C2].too_short, 4);
	assert_measured(cpu->idle[C1].too_long, 3);
	assert_null(cpu->idle[C2].histogram);
	assert_true(cpu->frequencies_estimated);
	assert_near(cpu->frequencies[0].seconds, 0.15, 1e-9);
	assert_near(cpu->busy_khz.value, 1100000, 1e-3);
}

BENCH_TEST(a_long_sleep_is_neither_awake_nor_over_the_window)
{
	begin_counting(bench);
	set_ticks(bench, 0, 100);
	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_estimated(cpu->awake_seconds, 0);
	assert_estimated(cpu->idle[C2].seconds, 1);

	set_growth(bench, C1, 3, 100);
	set_growth(bench, C2, 1, 1500);
	set_ticks(bench, 40, 160);
	cpu = bench_finish(bench, 2000);
	assert_estimated(cpu->awake_seconds, 0.4);
	assert_measured(cpu->idle[C1].seconds, 0.1);
	assert_estimated(cpu->idle[C2].seconds, 0.5);
}

BENCH_TEST(a_busy_cpu_is_told_from_totals_that_stand_still)
{
	begin_counting(bench);
	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_absent(bench->result->wakeups);
	assert_absent(cpu->awake_seconds);
	assert_absent(cpu->idle[C2].seconds);
	assert_string_equal(cpu->idle[C2].name, "C2_ACPI");

	set_ticks(bench, 100, 0);
	assert_measured(bench_finish(bench, 2000)->awake_seconds, 1);
	assert_measured(bench->result->wakeups, 0);
}

BENCH_TEST(totals_that_were_reset_give_no_figure)
{
	begin_counting(bench);
	set_total(bench, C2, "usage", 3);
	set_ticks(bench, 50, 50);
	assert_absent(bench_finish(bench, 1000)->wakeups);
}

BENCH_TEST(without_a_driver_proc_stat_gives_the_idle_time)
{
	bench_online(bench, "0");
	set_ticks(bench, 0, 0);
	bench_begin(bench, false, 0);
	set_ticks(bench, 25, 75);

	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_measured(cpu->awake_seconds, 0.25);
	assert_measured(cpu->idle[0].seconds, 0.75);
	assert_absent(cpu->wakeups);
}

static void set_counters(struct bench *bench, const char *pmu, int cpu, const char *values)
{
	scratch_write(bench->tree, values, "/readings/pmu/%s/cpu%d", pmu, cpu);
}

BENCH_TEST(the_hardware_gives_residency_and_busy_frequency)
{
	bench_add_pairs(bench, 4);
	bench_add_pmu(bench, "msr", "", "aperf mperf smi tsc");
	bench_add_pmu(bench, "cstate_core", "0,2", "c6-residency");
	bench_add_pmu(bench, "cstate_module", "2", "c6-residency");
	bench_add_pmu(bench, "cstate_die", "0,2", "c10-residency c2-residency");
	for (int cpu = 0; cpu < 4; cpu++) {
		set_counters(bench, "msr", cpu, "0 0 0");
		set_counters(bench, "cstate_core", cpu, "0");
		set_counters(bench, "cstate_module", cpu, "0");
		set_counters(bench, "cstate_die", cpu, "0 0");
	}
	bench_begin(bench, true, 0);
	/* Two seconds of a 2.5 GHz TSC. */
	set_counters(bench, "msr", 0, "5000000000 800000000 500000000");
	set_counters(bench, "msr", 2, "5000000000 0 0");
	set_counters(bench, "cstate_core", 0, "4000000000");
	set_counters(bench, "cstate_core", 2, "5000001000");
	set_counters(bench, "cstate_module", 2, "2500000000");
	set_counters(bench, "cstate_die", 0, "500000000 1000000000");
	set_counters(bench, "cstate_die", 2, "500000000 2000000000");

	const struct cpu_result *cpus = bench_finish(bench, 2000);
	const struct domain_result *cores = bench->result->cores;
	const struct domain_result *package = bench->result->packages;
	assert_measured(cpus[0].busy_share, 0.1);
	assert_near(cpus[0].busy_khz.value, 4000000, 1e-3);
	assert_absent(cpus[1].busy_share);
	assert_absent(cpus[2].busy_khz);
	assert_measured(cores[0].hardware[0].share, 0.8);
	assert_measured(cores[1].hardware[0].share, 1);
	assert_string_equal(cores[1].hardware[1].name, "module C6");
	assert_true(cores[1].hardware[1].overlaps);
	assert_int_equal(package->hardware_count, 2);
	assert_string_equal(package->hardware[1].name, "C10");
	assert_measured(package->hardware[1].share, 0.3);

	set_counters(bench, "msr", 0, "1000 1000 1000");
	assert_absent(bench_finish(bench, 4000)->busy_khz);
	assert_int_equal(bench->result->cores[0].hardware_count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sparse_ids_and_distant_siblings_make_the_right_tree),
		cmocka_unit_test(a_cpu_that_comes_online_appears),
		cmocka_unit_test(a_lone_thread_is_an_e_core_only_if_it_is_slow),
		cmocka_unit_test(disabling_a_state_is_noticed),
		cmocka_unit_test(totals_give_residency_and_wakeups),
		cmocka_unit_test(a_long_sleep_is_neither_awake_nor_over_the_window),
		cmocka_unit_test(a_busy_cpu_is_told_from_totals_that_stand_still),
		cmocka_unit_test(totals_that_were_reset_give_no_figure),
		cmocka_unit_test(without_a_driver_proc_stat_gives_the_idle_time),
		cmocka_unit_test(the_hardware_gives_residency_and_busy_frequency),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
