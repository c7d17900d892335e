/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A made-up machine with a CPU model on it. Times are in milliseconds. */
#ifndef WAKETOP_TESTS_UNIT_CPU_BENCH_H
#define WAKETOP_TESTS_UNIT_CPU_BENCH_H

#include "cpu/cpu_model.h"
#include "support/scratch.h"
#include "support/unit.h"

#define CPUS "/sys/devices/system/cpu"

/* Each CPU's states. Their targets are 0, 1 ms and 10 ms. */
enum {
	POLL,
	C1,
	C2,
	STATE_COUNT,
};

struct bench {
	struct scratch *tree;
	struct cpu_model *model;
	struct result *result; /* of the last window */
	double window_start;
};

#define BENCH_TEST(name)                                        \
	static void name##_body(struct bench *bench);           \
	TEST(name)                                              \
	{                                                       \
		struct bench bench = { .tree = scratch_new() }; \
		name##_body(&bench);                            \
		bench_release(&bench);                          \
	}                                                       \
	static void name##_body(struct bench *bench)

#define assert_figure(given, expected, expected_state)           \
	do {                                                     \
		const struct figure figure_ = (given);           \
		assert_int_equal(figure_.state, expected_state); \
		assert_near(figure_.value, expected, 1e-9);      \
	} while (0)
#define assert_measured(figure, expected) assert_figure(figure, expected, FIGURE_MEASURED)
#define assert_estimated(figure, expected) assert_figure(figure, expected, FIGURE_ESTIMATED)
#define assert_absent(figure) assert_int_equal((figure).state, FIGURE_ABSENT)

void bench_release(struct bench *bench);

void bench_write(struct bench *bench, int cpu, const char *file, const char *text);
void bench_online(struct bench *bench, const char *list);
void bench_place(struct bench *bench, int cpu, int package, int core, const char *siblings);
void bench_add_states(struct bench *bench, int cpu);
/* One package, whose cores hold CPUs 0-1, 2-3 and so on. */
void bench_add_pairs(struct bench *bench, int cpu_count);
/* `events` are separated by spaces. */
void bench_add_pmu(struct bench *bench, const char *pmu, const char *cpus, const char *events);

void bench_begin(struct bench *bench, bool traced, double ms);
void bench_rescan(struct bench *bench, double ms);
const struct cpu_result *bench_finish(struct bench *bench, double ms);

void bench_feed(struct bench *bench, int cpu, double ms, struct event event);
void bench_enter(struct bench *bench, int cpu, double ms, uint32_t state);
void bench_exit(struct bench *bench, int cpu, double ms);
/* An interrupt, which finds task `tid` on the CPU. */
void bench_interrupt(struct bench *bench, int cpu, double ms, int tid);
void bench_gap(struct bench *bench, int cpu, double ms);
void bench_frequency(struct bench *bench, int reporter, double ms, int cpu, uint32_t khz);

#endif
