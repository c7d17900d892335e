/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cpu_bench.h"

#include <string.h>

static uint64_t to_ns(double ms)
{
	return (uint64_t)llround(ms * NS_PER_MS);
}

void bench_release(struct bench *bench)
{
	result_free(bench->result);
	cpu_model_free(bench->model);
	scratch_free(bench->tree);
}

void bench_write(struct bench *bench, int cpu, const char *file, const char *text)
{
	scratch_write(bench->tree, text, CPUS "/cpu%d/%s", cpu, file);
}

void bench_online(struct bench *bench, const char *list)
{
	scratch_write(bench->tree, list, CPUS "/online");
}

void bench_place(struct bench *bench, int cpu, int package, int core, const char *siblings)
{
	struct arena *arena = bench->tree->arena;

	bench_write(bench, cpu, "topology/physical_package_id", arena_printf(arena, "%d", package));
	bench_write(bench, cpu, "topology/core_id", arena_printf(arena, "%d", core));
	bench_write(bench, cpu, "topology/thread_siblings_list", siblings);
}

void bench_add_states(struct bench *bench, int cpu)
{
	static const char *const files[] = { "name", "desc", "residency" };
	static const char *const texts[STATE_COUNT][COUNT_OF(files)] = {
		{ "POLL", "CPUIDLE CORE POLL IDLE", "0" },
		{ "C1_ACPI", "ACPI FFH MWAIT 0x0", "1000" },
		{ "C2_ACPI", "ACPI FFH MWAIT 0x21", "10000" },
	};

	for (int state = 0; state < STATE_COUNT; state++) {
		for (size_t i = 0; i < COUNT_OF(files); i++)
			scratch_write(bench->tree, texts[state][i],
				      CPUS "/cpu%d/cpuidle/state%d/%s", cpu, state, files[i]);
	}
}

void bench_add_pairs(struct bench *bench, int cpu_count)
{
	struct arena *arena = bench->tree->arena;

	bench_online(bench, arena_printf(arena, "0-%d", cpu_count - 1));
	for (int cpu = 0; cpu < cpu_count; cpu++) {
		bench_place(bench, cpu, 0, cpu / 2,
			    arena_printf(arena, "%d-%d", cpu & ~1, cpu | 1));
		bench_add_states(bench, cpu);
	}
}

void bench_add_pmu(struct bench *bench, const char *pmu, const char *cpus, const char *events)
{
	char *rest = arena_strdup(bench->tree->arena, events);

	scratch_write(bench->tree, cpus, "/sys/bus/event_source/devices/%s/cpumask", pmu);
	for (const char *event; (event = strsep(&rest, " "));)
		scratch_write(bench->tree, "event=0", "/sys/bus/event_source/devices/%s/events/%s",
			      pmu, event);
}

void bench_begin(struct bench *bench, bool traced, double ms)
{
	cpu_model_free(bench->model);
	bench->model = cpu_model_new(bench->tree->root, traced);
	cpu_model_begin(bench->model, to_ns(ms));
	bench->window_start = ms;
}

void bench_rescan(struct bench *bench, double ms)
{
	cpu_model_rescan(bench->model, to_ns(ms));
}

const struct cpu_result *bench_finish(struct bench *bench, double ms)
{
	result_free(bench->result);
	bench->result = result_new();
	bench->result->seconds = (ms - bench->window_start) / 1000;
	cpu_model_finish(bench->model, to_ns(ms), bench->result);
	bench->window_start = ms;
	return bench->result->cpus;
}

void bench_feed(struct bench *bench, int cpu, double ms, struct event event)
{
	event.cpu = cpu;
	event.time = to_ns(ms);
	cpu_model_feed(bench->model, &event);
}

void bench_enter(struct bench *bench, int cpu, double ms, uint32_t state)
{
	bench_feed(
		bench, cpu, ms,
		(struct event){ .kind = EVENT_IDLE_ENTER, .idle = { .cpu = cpu, .state = state } });
}

void bench_exit(struct bench *bench, int cpu, double ms)
{
	bench_feed(bench, cpu, ms, (struct event){ .kind = EVENT_IDLE_EXIT, .idle.cpu = cpu });
}

void bench_interrupt(struct bench *bench, int cpu, double ms, int tid)
{
	bench_feed(bench, cpu, ms, (struct event){ .kind = EVENT_IRQ_ENTRY, .tid = tid });
}

void bench_gap(struct bench *bench, int cpu, double ms)
{
	bench_feed(bench, cpu, ms, (struct event){ .kind = EVENT_GAP });
}

void bench_frequency(struct bench *bench, int reporter, double ms, int cpu, uint32_t khz)
{
	bench_feed(bench, reporter, ms,
		   (struct event){ .kind = EVENT_FREQUENCY, .frequency = { cpu, khz } });
}
