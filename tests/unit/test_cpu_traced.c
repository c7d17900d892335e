/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPU model, fed with events. */
#include "cpu_bench.h"

BENCH_TEST(sleeps_are_timed_and_judged)
{
	bench_add_pairs(bench, 1);
	bench_begin(bench, true, 1000);
	bench_enter(bench, 0, 1100, C2);
	bench_exit(bench, 0, 1105);
	bench_enter(bench, 0, 1200, C2);
	bench_exit(bench, 0, 1400);
	bench_enter(bench, 0, 1500, POLL);
	bench_exit(bench, 0, 1502);

	const struct cpu_result *cpu = bench_finish(bench, 2000);
	assert_measured(cpu->wakeups, 2);
	assert_measured(cpu->unknown_seconds, 0.1);
	assert_measured(cpu->awake_seconds, 0.693);
	assert_measured(cpu->idle[C2].seconds, 0.205);
	assert_measured(cpu->idle[C2].entries, 2);
	assert_measured(cpu->idle[C2].too_short, 1);
	assert_absent(cpu->idle[C2].too_long);
	assert_measured(cpu->idle[POLL].too_long, 1);
	assert_int_equal(cpu->idle[C2].histogram[6], 1); /* 3 to 10 ms */
	assert_int_equal(cpu->idle[C2].histogram[9], 1); /* 100 to 300 ms */
}

BENCH_TEST(a_sleep_lasts_through_a_whole_window)
{
	bench_add_pairs(bench, 1);
	bench_begin(bench, true, 0);
	bench_enter(bench, 0, 500, C2);
	bench_finish(bench, 1000);

	const struct cpu_result *cpu = bench_finish(bench, 2000);
	assert_measured(cpu->idle[C2].seconds, 1);
	assert_measured(cpu->idle[C2].entries, 0);
	assert_measured(bench->result->packages[0].idle_together_seconds, 1);
	bench_exit(bench, 0, 2250);
	cpu = bench_finish(bench, 3000);
	assert_measured(cpu->idle[C2].seconds, 0.25);
	assert_measured(cpu->idle[C2].sleep_seconds, 1.75);
	assert_measured(cpu->wakeups, 1);
}

BENCH_TEST(only_the_first_exit_without_an_entry_is_a_wakeup)
{
	bench_add_pairs(bench, 1);
	bench_begin(bench, true, 0);
	bench_exit(bench, 0, 1);
	bench_exit(bench, 0, 2);
	bench_enter(bench, 0, 3, POLL);
	bench_gap(bench, 0, 4);
	bench_interrupt(bench, 0, 5, 77);
	bench_exit(bench, 0, 6);
	assert_measured(bench_finish(bench, 10)->wakeups, 2);
}

BENCH_TEST(a_gap_takes_back_the_time_since_the_last_event)
{
	bench_add_pairs(bench, 2);
	bench_begin(bench, true, 0);
	bench_enter(bench, 0, 0, C1);
	bench_enter(bench, 1, 100, C1);
	bench_interrupt(bench, 0, 200, 0);
	bench_exit(bench, 1, 400);
	bench_gap(bench, 0, 500);
	bench_interrupt(bench, 0, 600, 0);
	bench_interrupt(bench, 0, 700, 77);

	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_measured(cpu->idle[C1].seconds, 0.2);
	assert_measured(cpu->idle[C1].sleeps, 0);
	assert_measured(cpu->unknown_seconds, 0.5);
	assert_measured(cpu->awake_seconds, 0.3);
	assert_measured(bench->result->cores[0].idle_together_seconds, 0.1);
}

BENCH_TEST(a_polling_cpu_keeps_its_package_awake)
{
	bench_add_pairs(bench, 4);
	bench_begin(bench, true, 0);
	for (int cpu = 0; cpu < 4; cpu++)
		bench_enter(bench, cpu, 100 * cpu, cpu == 3 ? POLL : C2);
	bench_exit(bench, 3, 600);
	bench_enter(bench, 3, 700, C1);
	bench_exit(bench, 0, 900);
	bench_finish(bench, 1000);
	assert_measured(bench->result->cores[0].idle_together_seconds, 0.8);
	assert_measured(bench->result->cores[1].idle_together_seconds, 0.3);
	assert_measured(bench->result->packages[0].idle_together_seconds, 0.2);
}

BENCH_TEST(time_offline_is_unknown_and_its_wakeups_still_count)
{
	bench_add_pairs(bench, 2);
	bench_begin(bench, true, 0);
	bench_enter(bench, 0, 0, C2);
	bench_exit(bench, 1, 100);
	bench_online(bench, "0");
	bench_rescan(bench, 200);
	bench_enter(bench, 1, 150, C1);
	bench_finish(bench, 1000);
	assert_int_equal(bench->result->cpu_count, 1);
	assert_measured(bench->result->wakeups, 1);
	assert_measured(bench->result->cores[0].idle_together_seconds, 0.8);

	bench_online(bench, "0-1");
	bench_rescan(bench, 1300);
	bench_enter(bench, 1, 1400, C1);
	const struct cpu_result *cpus = bench_finish(bench, 2000);
	assert_int_equal(bench->result->core_count, 1);
	assert_measured(cpus[1].unknown_seconds, 0.4);
	assert_measured(cpus[1].idle[C1].seconds, 0.6);
}

BENCH_TEST(frequency_counts_only_while_awake)
{
	bench_add_pairs(bench, 2);
	for (int cpu = 0; cpu < 2; cpu++) {
		bench_write(bench, cpu, "cpufreq/scaling_available_frequencies", "2000000 800000 ");
		bench_write(bench, cpu, "cpufreq/scaling_cur_freq", cpu ? "2893313" : "800000");
	}
	bench_begin(bench, true, 0);
	bench_exit(bench, 0, 0);
	bench_exit(bench, 1, 0);
	bench_frequency(bench, 1, 100, 0, 2000000);
	bench_enter(bench, 0, 400, C1);

	const struct cpu_result *cpus = bench_finish(bench, 1000);
	assert_int_equal(cpus[0].frequency_count, 2);
	assert_int_equal(cpus[0].frequencies[0].khz, 800000);
	assert_near(cpus[0].frequencies[0].seconds, 0.1, 1e-9);
	assert_near(cpus[0].frequencies[1].seconds, 0.3, 1e-9);
	assert_near(cpus[0].busy_khz.value, 1700000, 1e-3);
	assert_int_equal(cpus[1].frequency_count, 0);
	assert_absent(cpus[1].busy_khz);
}

BENCH_TEST(another_cpus_report_does_not_vouch_for_lost_time)
{
	bench_add_pairs(bench, 2);
	bench_begin(bench, true, 0);
	bench_exit(bench, 0, 0);
	bench_frequency(bench, 0, 0, 0, 800000);
	bench_interrupt(bench, 0, 100, 77);
	bench_frequency(bench, 1, 500, 0, 2000000);
	bench_gap(bench, 0, 600);

	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_measured(cpu->awake_seconds, 0.1);
	assert_measured(cpu->unknown_seconds, 0.9);
	assert_near(cpu->frequencies[0].seconds, 0.1, 1e-9);
}

BENCH_TEST(without_a_driver_state_0_polls)
{
	bench_online(bench, "0-1");
	bench_write(bench, 1, "cpuidle/state0/name", "WFI");
	bench_write(bench, 1, "cpuidle/state1/name", "snooze");
	bench_begin(bench, true, 0);
	assert_true(cpu_model_state_polls(bench->model, 0, 0));
	assert_false(cpu_model_state_polls(bench->model, 0, 1));
	assert_false(cpu_model_state_polls(bench->model, 1, 0));
	assert_true(cpu_model_state_polls(bench->model, 1, 1));
}

BENCH_TEST(a_foreign_trace_brings_its_own_cpus_and_states)
{
	bench_begin(bench, true, 0);
	cpu_model_assume_foreign(bench->model);
	assert_false(cpu_model_state_polls(bench->model, 40, 0));
	bench_enter(bench, 40, 100, 2);
	bench_exit(bench, 40, 200);
	bench_enter(bench, 40, 300, 0);
	bench_exit(bench, 40, 600);

	const struct cpu_result *cpu = bench_finish(bench, 1000);
	assert_int_equal(bench->result->cpu_count, 1);
	assert_int_equal(cpu->cpu, 40);
	assert_int_equal(cpu->package, -1);
	assert_int_equal(cpu->core, -1);
	assert_measured(cpu->wakeups, 2);
	assert_string_equal(cpu->idle[0].name, "state0");
	assert_measured(cpu->idle[0].seconds, 0.3);
	assert_string_equal(cpu->idle[1].name, "state2");
	assert_absent(cpu->idle[1].too_short);
}

BENCH_TEST(without_idle_events_the_idle_task_is_not_awake)
{
	bench_begin(bench, true, 0);
	bench_feed(bench, 0, 100, (struct event){ .kind = EVENT_SWITCH, .change.to.tid = 77 });
	bench_feed(bench, 0, 300, (struct event){ .kind = EVENT_SWITCH, .tid = 77 });
	assert_measured(bench_finish(bench, 1000)->awake_seconds, 0.2);
}

#define RANDOM_CPUS 4

static void check_sums(const struct result *result, bool in_order)
{
	for (size_t i = 0; i < result->cpu_count; i++) {
		const struct cpu_result *cpu = &result->cpus[i];
		double total = cpu->awake_seconds.value + cpu->unknown_seconds.value;
		double asleep = 0;
		double at_frequencies = 0;

		for (size_t j = 0; j < cpu->idle_count; j++) {
			uint64_t sleeps = 0;

			total += cpu->idle[j].seconds.value;
			asleep += cpu->idle[j].polling ? 0 : cpu->idle[j].seconds.value;
			for (size_t bucket = 0; bucket < SLEEP_BUCKETS; bucket++)
				sleeps += cpu->idle[j].histogram[bucket];
			assert_measured(cpu->idle[j].sleeps, (double)sleeps);
			assert_true(cpu->idle[j].sleep_seconds.value < 1000);
		}
		for (size_t j = 0; j < cpu->frequency_count; j++)
			at_frequencies += cpu->frequencies[j].seconds;
		assert_near(total, result->seconds, 1e-9);
		assert_true(at_frequencies <= cpu->awake_seconds.value + 1e-9);

		const double core = result->cores[cpu->core_index].idle_together_seconds.value;
		assert_true(core <= (in_order ? asleep : result->seconds) + 1e-9);
		assert_true(!in_order ||
			    result->packages[0].idle_together_seconds.value <= core + 1e-9);
	}
}

/* Returns whether that was a wakeup. `awaited` says whether each CPU's next exit is one. */
static bool feed_random(struct bench *bench, uint64_t *seed, double ms, bool *awaited)
{
	const int cpu = (int)random_below(seed, RANDOM_CPUS);
	const uint64_t choice = random_below(seed, 20);
	bool wakeup = false;

	if (choice < 9) {
		const uint32_t state = (uint32_t)random_below(seed, choice ? STATE_COUNT : 100);

		bench_enter(bench, cpu, ms, state);
		awaited[cpu] = state != POLL;
	} else if (choice < 14) {
		bench_exit(bench, cpu, ms);
		wakeup = awaited[cpu];
		awaited[cpu] = false;
	} else if (choice < 16) {
		bench_interrupt(bench, cpu, ms, (int)random_below(seed, 3) - 1);
	} else if (choice < 19) {
		bench_frequency(bench, (int)random_below(seed, RANDOM_CPUS), ms, cpu,
				(uint32_t)random_below(seed, 4) * 800000);
	} else {
		bench_gap(bench, cpu, ms);
		awaited[cpu] = true;
	}
	return wakeup;
}

BENCH_TEST(idle_awake_and_unknown_add_up_to_the_window)
{
	bench_add_pairs(bench, RANDOM_CPUS);
	for (uint64_t round = 0; round < 40; round++) {
		const bool in_order = round % 2;
		bool awaited[RANDOM_CPUS] = { true, true, true, true };
		uint64_t seed = round;
		double ms = 1000;

		bench_online(bench, "0-3");
		bench_begin(bench, true, ms);
		for (int window = 0; window < 10; window++) {
			double wakeups = 0;

			for (uint64_t left = random_below(&seed, 300); left > 0; left--) {
				const double skew =
					in_order ? 0 : (double)random_below(&seed, 41) - 20;

				ms += (double)random_below(&seed, 5);
				wakeups += feed_random(bench, &seed, ms + skew, awaited);
				if (!in_order && !random_below(&seed, 200)) {
					bench_online(bench, random_below(&seed, 2) ? "0,3" : "0-3");
					bench_rescan(bench, ms);
				}
			}
			bench_finish(bench, ms += 1);
			assert_measured(bench->result->wakeups, wakeups);
			check_sums(bench->result, in_order);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sleeps_are_timed_and_judged),
		cmocka_unit_test(a_sleep_lasts_through_a_whole_window),
		cmocka_unit_test(only_the_first_exit_without_an_entry_is_a_wakeup),
		cmocka_unit_test(a_gap_takes_back_the_time_since_the_last_event),
		cmocka_unit_test(a_polling_cpu_keeps_its_package_awake),
		cmocka_unit_test(time_offline_is_unknown_and_its_wakeups_still_count),
		cmocka_unit_test(frequency_counts_only_while_awake),
		cmocka_unit_test(another_cpus_report_does_not_vouch_for_lost_time),
		cmocka_unit_test(without_a_driver_state_0_polls),
		cmocka_unit_test(a_foreign_trace_brings_its_own_cpus_and_states),
		cmocka_unit_test(without_idle_events_the_idle_task_is_not_awake),
		cmocka_unit_test(idle_awake_and_unknown_add_up_to_the_window),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
