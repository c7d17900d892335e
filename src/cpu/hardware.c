/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cpu/hardware.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sys/pmu.h"

enum {
	TSC,
	APERF,
	MPERF,
	MSR_EVENT_COUNT,
};

struct counter_group {
	struct pmu_group *pmu; /* NULL where it is not counted */
	size_t count;
	bool has_values;
	uint64_t *values;
};

struct residency_source {
	const char *pmu;
	const char *prefix; /* of its states' names */
	bool of_package;
	bool overlaps;
};

static const struct residency_source sources[] = {
	{ "cstate_core", "", false, false },
	{ "cstate_module", "module ", false, true },
	{ "cstate_pkg", "", true, false },
	{ "cstate_die", "", true, false },
};

#define SOURCE_COUNT COUNT_OF(sources)

struct cpu_hardware {
	struct counter_group msr;
	struct counter_group residency[SOURCE_COUNT];
};

struct hardware {
	const struct topology *topology;
	struct arena *arena; /* owns this */
	struct name_list states[SOURCE_COUNT];
	struct cpu_hardware *cpus; /* in the order of the result's */
	size_t cpu_count;
	uint64_t read_at;
	/* A reading comes a little after its time. Over all windows, that error fades. */
	double tsc_cycles;
	double tsc_ns;
};

/* False unless every counter has a growth since the last reading. */
static bool read_growth(struct counter_group *group, double *growth)
{
	uint64_t values[PMU_GROUP_MAX];
	bool valid = group->has_values;

	group->has_values = group->pmu && pmu_group_read(group->pmu, values) == 0;
	if (!group->has_values)
		return false;
	for (size_t i = 0; i < group->count; i++) {
		valid = valid && values[i] >= group->values[i];
		growth[i] = (double)(values[i] - group->values[i]);
		group->values[i] = values[i];
	}
	return valid;
}

static void open_group(struct hardware *hardware, struct counter_group *group, const char *pmu,
		       const char *const *events, size_t count, int cpu)
{
	double ignored[PMU_GROUP_MAX];

	group->pmu = pmu_group_new(hardware->topology->root, pmu, events, count, cpu);
	group->count = count;
	group->values = ARENA_NEW(hardware->arena, uint64_t, count);
	read_growth(group, ignored);
}

static bool lists(struct name_list list, const char *name)
{
	for (size_t i = 0; i < list.count; i++) {
		if (strcmp(list.names[i], name) == 0)
			return true;
	}
	return false;
}

struct hardware *hardware_new(const struct topology *topology, uint64_t now)
{
	static const char *const msr_events[] = {
		[TSC] = "tsc", [APERF] = "aperf", [MPERF] = "mperf"
	};
	struct arena *arena = arena_new();
	struct hardware *hardware = ARENA_NEW(arena, struct hardware, 1);
	const struct name_list offered = pmu_list_events(topology->root, arena, "msr");
	const bool has_speed = lists(offered, "aperf") && lists(offered, "mperf");
	struct cpuset readers[SOURCE_COUNT] = { 0 };

	*hardware = (struct hardware){ .topology = topology, .arena = arena, .read_at = now };
	/* Every other counter is measured against the TSC. */
	if (!lists(offered, "tsc"))
		return hardware;
	for (size_t i = 0; i < SOURCE_COUNT; i++) {
		hardware->states[i] = pmu_list_events(topology->root, arena, sources[i].pmu);
		if (hardware->states[i].count && hardware->states[i].count <= PMU_GROUP_MAX)
			pmu_read_cpus(topology->root, sources[i].pmu, &readers[i]);
	}
	hardware->cpus = ARENA_NEW(arena, struct cpu_hardware, topology->cpu_limit);
	FOR_EACH_ONLINE(cpu, topology)
	{
		struct cpu_hardware *own = &hardware->cpus[hardware->cpu_count++];
		bool wanted = has_speed;

		for (size_t i = 0; i < SOURCE_COUNT; i++) {
			if (!cpuset_has(&readers[i], cpu->id))
				continue;
			open_group(hardware, &own->residency[i], sources[i].pmu,
				   (const char *const *)hardware->states[i].names,
				   hardware->states[i].count, cpu->id);
			wanted = true;
		}
		if (wanted)
			open_group(hardware, &own->msr, "msr", msr_events,
				   has_speed ? MSR_EVENT_COUNT : 1, cpu->id);
	}
	return hardware;
}

void hardware_free(struct hardware *hardware)
{
	if (!hardware)
		return;
	for (size_t i = 0; i < hardware->cpu_count; i++) {
		pmu_group_free(hardware->cpus[i].msr.pmu);
		for (size_t j = 0; j < SOURCE_COUNT; j++)
			pmu_group_free(hardware->cpus[i].residency[j].pmu);
	}
	arena_free(hardware->arena);
}

/* "c6-residency" is C6. */
static const char *name_state(struct arena *arena, const char *prefix, const char *event)
{
	char *name = arena_printf(arena, "%s%.*s", prefix, (int)strcspn(event, "-"), event);

	name[strlen(prefix)] = (char)toupper((unsigned char)event[0]);
	return name;
}

/* A package of several dies is read once for each, and gets the mean. */
static void add_residency(struct hardware *hardware, size_t source, const double *growth,
			  double cycles, unsigned earlier_readings, struct arena *arena,
			  struct domain_result *domain)
{
	const struct name_list *states = &hardware->states[source];

	for (size_t i = 0; i < states->count; i++) {
		const char *name = name_state(arena, sources[source].prefix, states->names[i]);
		size_t at = 0;

		while (at < domain->hardware_count && strcmp(domain->hardware[at].name, name) != 0)
			at++;
		if (at == domain->hardware_count)
			*ARENA_PUSH(arena, domain->hardware, domain->hardware_count) =
				(struct hardware_residency){ .name = name,
							     .overlaps = sources[source].overlaps };

		struct figure *share = &domain->hardware[at].share;
		*share = figure_measured(
			(share->value * earlier_readings + fmin(growth[i] / cycles, 1)) /
			(earlier_readings + 1));
	}
}

static void add_speed(const struct hardware *hardware, const double *msr, struct cpu_result *cpu)
{
	cpu->busy_share = figure_measured(fmin(msr[MPERF] / msr[TSC], 1));
	if (msr[MPERF] > 0 && hardware->tsc_ns > 0)
		cpu->busy_khz = figure_measured(hardware->tsc_cycles / hardware->tsc_ns * 1e6 *
						msr[APERF] / msr[MPERF]);
}

void hardware_report(struct hardware *hardware, uint64_t now, struct result *result)
{
	unsigned *package_readings =
		ARENA_NEW(result->arena, unsigned, result->package_count *SOURCE_COUNT);
	bool timed = now <= hardware->read_at;

	for (size_t i = 0; i < hardware->cpu_count; i++) {
		struct cpu_hardware *own = &hardware->cpus[i];
		struct domain_result *core = &result->cores[result->cpus[i].core_index];
		double msr[PMU_GROUP_MAX] = { 0 };
		const bool ticked = read_growth(&own->msr, msr) && msr[TSC] > 0;

		if (ticked && !timed) {
			hardware->tsc_cycles += msr[TSC];
			hardware->tsc_ns += (double)(now - hardware->read_at);
			timed = true;
		}
		if (ticked && own->msr.count == MSR_EVENT_COUNT)
			add_speed(hardware, msr, &result->cpus[i]);
		for (size_t j = 0; j < SOURCE_COUNT; j++) {
			double growth[PMU_GROUP_MAX] = { 0 };

			if (!read_growth(&own->residency[j], growth) || !ticked)
				continue;
			if (sources[j].of_package)
				add_residency(
					hardware, j, growth, msr[TSC],
					package_readings[core->package_index * SOURCE_COUNT + j]++,
					result->arena, &result->packages[core->package_index]);
			else
				add_residency(hardware, j, growth, msr[TSC], 0, result->arena,
					      core);
		}
	}
	hardware->read_at = now;
}
