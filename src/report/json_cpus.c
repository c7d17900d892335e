/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPUs, their cores and their packages. */
#include "report/json.h"

static void put_idle_state(json_t *object, const struct idle_result *state)
{
	put_integer(object, "index", state->index);
	put_text(object, "name", state->name);
	put_count(object, "entries", state->entries);
	put_figure(object, "seconds", state->seconds);
	put_text(object, "description", state->description);
	put_bool(object, "polling", state->polling);
	put_bool(object, "disabled", state->disabled);
	put_figure(object, "latency_seconds", state->latency_seconds);
	put_figure(object, "target_seconds", state->target_seconds);
	put_count(object, "sleeps", state->sleeps);
	put_figure(object, "sleep_seconds", state->sleep_seconds);
	put_count(object, "too_short", state->too_short);
	if (!state->histogram) {
		put_null(object, "histogram");
		return;
	}
	json_t *histogram = put_array(object, "histogram");
	for (size_t i = 0; i < SLEEP_BUCKETS; i++)
		push_integer(histogram, (json_int_t)state->histogram[i]);
}

static void put_cpu(json_t *object, const struct cpu_result *cpu)
{
	put_integer(object, "cpu", cpu->cpu);
	put_id(object, "package", cpu->package);
	put_id(object, "core", cpu->core);
	put_text(object, "type", cpu->type);
	put_percent(object, "capacity_percent", cpu->capacity);
	put_count(object, "wakeups", cpu->wakeups);
	put_figure(object, "awake_seconds", cpu->awake_seconds);
	put_figure(object, "unknown_seconds", cpu->unknown_seconds);
	put_percent(object, "busy_percent", cpu->busy_share);
	put_count(object, "busy_khz", cpu->busy_khz);
	put_count(object, "min_khz", cpu->min_khz);
	put_count(object, "max_khz", cpu->max_khz);

	json_t *idle = put_array(object, "idle");
	for (size_t i = 0; i < cpu->idle_count; i++)
		put_idle_state(push_object(idle), &cpu->idle[i]);

	json_t *frequencies = put_array(object, "frequencies");
	for (size_t i = 0; i < cpu->frequency_count; i++) {
		json_t *step = push_object(frequencies);

		put_integer(step, "khz", cpu->frequencies[i].khz);
		put_real(step, "seconds", cpu->frequencies[i].seconds);
	}
}

static void put_domain(json_t *object, const char *id_key, const struct domain_result *domain)
{
	put_id(object, id_key, domain->id);
	put_array(object, "cpus");
	put_figure(object, "idle_together_seconds", domain->idle_together_seconds);

	json_t *states = put_array(object, "hardware");
	for (size_t i = 0; i < domain->hardware_count; i++) {
		json_t *state = push_object(states);

		put_text(state, "name", domain->hardware[i].name);
		put_percent(state, "percent", domain->hardware[i].share);
		put_bool(state, "overlaps", domain->hardware[i].overlaps);
	}
}

static void add_member(const json_t *domains, size_t index, int cpu)
{
	push_integer(json_object_get(json_array_get(domains, index), "cpus"), cpu);
}

void put_cpus_section(json_t *window, const struct view *view)
{
	const struct result *result = view->result;
	json_t *cpus = put_array(window, "cpus");
	json_t *cores = put_array(window, "cores");
	json_t *packages = put_array(window, "packages");

	for (size_t i = 0; i < result->cpu_count; i++)
		put_cpu(push_object(cpus), &result->cpus[i]);
	if (result->source == SOURCE_TRACE)
		return;
	for (size_t i = 0; i < result->package_count; i++)
		put_domain(push_object(packages), "package", &result->packages[i]);
	for (size_t i = 0; i < result->core_count; i++) {
		json_t *core = push_object(cores);

		put_id(core, "package", result->packages[result->cores[i].package_index].id);
		put_domain(core, "core", &result->cores[i]);
	}
	for (size_t i = 0; i < result->cpu_count; i++) {
		const struct cpu_result *cpu = &result->cpus[i];

		add_member(cores, cpu->core_index, cpu->cpu);
		add_member(packages, result->cores[cpu->core_index].package_index, cpu->cpu);
	}
}
