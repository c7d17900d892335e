/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "power/meters.h"

#include <math.h>
#include <stdlib.h>

#include "power/meter.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/text.h"

/* However small a counter's range claims to be. */
#define SHORTEST_PERIOD 0.01

struct meters {
	struct slot {
		struct meter *meter;
		uint64_t read_at;
	} slots[4];
	size_t count;
	struct slot *batteries;
	double sample_seconds;
};

struct meters *meters_new(struct sysroot *root, const struct meter_options *options,
			  struct error *error)
{
	struct meter *extech =
		options->extech ? extech_meter_new(root, options->extech, error) : NULL;

	if (options->extech && !extech)
		return NULL;

	struct meters *meters = xcalloc(1, sizeof(*meters));
	meters->sample_seconds = options->sample_seconds;
	if (extech)
		meters->slots[meters->count++].meter = extech;
	meters->batteries = &meters->slots[meters->count++];
	meters->batteries->meter = battery_meter_new(root);
	meters->slots[meters->count++].meter = hwmon_meter_new(root);
	meters->slots[meters->count++].meter = rapl_meter_new(root);
	return meters;
}

void meters_free(struct meters *meters)
{
	for (size_t i = 0; meters && i < meters->count; i++)
		meters->slots[i].meter->free(meters->slots[i].meter);
	free(meters);
}

static void read_slot(struct slot *slot, uint64_t now, bool suspended, const struct result *result)
{
	const struct stretch stretch = {
		.end = (double)now / NS_PER_SECOND,
		.seconds = now > slot->read_at ? (double)(now - slot->read_at) / NS_PER_SECOND : 0,
		.suspended = suspended,
		.result = result,
	};

	slot->meter->read(slot->meter, &stretch);
	slot->read_at = now;
}

void meters_begin(struct meters *meters, uint64_t now)
{
	for (size_t i = 0; i < meters->count; i++) {
		meters->slots[i].read_at = now;
		read_slot(&meters->slots[i], now, false, NULL);
	}
}

static uint64_t due_time(const struct meters *meters, const struct slot *slot)
{
	const double wrap = slot->meter->wrap_period;
	double period = meters->sample_seconds > 0 ? meters->sample_seconds : slot->meter->period;

	if (wrap > 0 && (period == 0 || wrap < period))
		period = wrap;
	if (period == 0)
		return UINT64_MAX;
	return slot->read_at + (uint64_t)(fmin(fmax(period, SHORTEST_PERIOD), 1e9) * NS_PER_SECOND);
}

uint64_t meters_next_sample(const struct meters *meters)
{
	uint64_t next = UINT64_MAX;

	for (size_t i = 0; i < meters->count; i++) {
		const uint64_t due = due_time(meters, &meters->slots[i]);

		if (due < next)
			next = due;
	}
	return next;
}

void meters_sample(struct meters *meters, uint64_t now)
{
	for (size_t i = 0; i < meters->count; i++) {
		if (due_time(meters, &meters->slots[i]) <= now)
			read_slot(&meters->slots[i], now, false, NULL);
	}
}

void meters_read_supplies(struct meters *meters, uint64_t now)
{
	if (now > meters->batteries->read_at)
		read_slot(meters->batteries, now, false, NULL);
}

void meters_resume(struct meters *meters, uint64_t now)
{
	for (size_t i = 0; i < meters->count; i++)
		read_slot(&meters->slots[i], now, true, NULL);
}

static struct figure sum_domains(const struct power_result *power, enum power_source source,
				 enum power_scope scope)
{
	struct figure sum = figure_absent();

	for (size_t i = 0; i < power->domain_count; i++) {
		const struct power_domain *domain = &power->domains[i];

		if (domain->source != source || domain->scope != scope)
			continue;
		if (!figure_present(domain->watts) && domain->state == METER_DROPPED)
			return figure_absent();
		/* Two meters of the whole machine are two readings of the same thing. */
		if (!figure_present(sum) || !power_scope_is_whole(scope))
			sum = figure_add(sum, domain->watts);
	}
	return sum;
}

struct figure rapl_watts(const struct power_result *power, enum power_scope scope)
{
	return sum_domains(power, POWER_SOURCE_RAPL, scope);
}

struct figure rapl_processor_watts(const struct power_result *power)
{
	const struct figure packages = rapl_watts(power, POWER_SCOPE_PACKAGE);

	return figure_present(packages)
		       ? figure_add(packages, rapl_watts(power, POWER_SCOPE_MEMORY))
		       : packages;
}

static void choose_total(struct power_result *power)
{
	static const struct {
		enum power_source source;
		enum power_scope scope;
	} best_first[] = {
		{ POWER_SOURCE_EXTECH, POWER_SCOPE_MACHINE },
		{ POWER_SOURCE_BATTERY, POWER_SCOPE_MACHINE },
		{ POWER_SOURCE_BATTERY, POWER_SCOPE_UPS },
		{ POWER_SOURCE_HWMON, POWER_SCOPE_MACHINE },
		{ POWER_SOURCE_RAPL, POWER_SCOPE_PLATFORM },
		{ POWER_SOURCE_RAPL, POWER_SCOPE_PACKAGE },
	};
	const struct figure packages = rapl_watts(power, POWER_SCOPE_PACKAGE);
	const struct figure memory = rapl_watts(power, POWER_SCOPE_MEMORY);

	for (size_t i = 0; i < COUNT_OF(best_first) && !figure_present(power->watts); i++) {
		const struct figure watts =
			sum_domains(power, best_first[i].source, best_first[i].scope);

		/* On boards that do not wire psys up, it counts less than the package inside it. */
		if (watts.value <= 0 ||
		    (best_first[i].scope == POWER_SCOPE_PLATFORM && watts.value < packages.value))
			continue;
		power->watts = watts;
		power->source = best_first[i].source;
		power->scope = best_first[i].scope;
	}
	if (power->scope == POWER_SCOPE_PACKAGE && figure_present(memory)) {
		power->watts = figure_add(power->watts, memory);
		power->scope = POWER_SCOPE_PACKAGE_AND_MEMORY;
	}
}

static bool has_state(const struct power_result *power, enum meter_state state)
{
	for (size_t i = 0; i < power->domain_count; i++) {
		if (power->domains[i].state == state)
			return true;
	}
	return false;
}

static const char *why_no_total(const struct power_result *power)
{
	if (has_state(power, METER_SETTLING))
		return N_(
			"The battery's gauge is settling: it has no rate yet. Wait up to a minute.");
	if (has_state(power, METER_DROPPED))
		return N_("The meter's readings in this window could not be used.");
	if (has_state(power, METER_NOT_DISCHARGING))
		return N_("A battery measures only while it runs the machine. Unplug the mains; "
			  "after one --calibrate on battery there is an estimate on mains too.");
	if (has_state(power, METER_SILENT))
		return N_(
			"No meter gives a reading. RAPL needs root, and seldom counts in a virtual machine.");
	return N_("This machine offers no battery, RAPL or system power sensor. "
		  "An analyzer at the wall can be read with --extech.");
}

static void note_dropped_readings(struct result *result)
{
	const char *names = NULL;

	for (size_t i = 0; i < result->power.domain_count; i++) {
		const struct power_domain *domain = &result->power.domains[i];

		if (domain->state == METER_DROPPED)
			names = text_join(result->arena, names, ", ", domain->name);
	}
	if (!names)
		return;
	result->power.disturbed = true;
	result_add_note(
		result, "power_reading_dropped",
		PHRASE(N_("A power reading was dropped, since it failed, was impossible or spanned a suspend: %s."),
		       names));
}

void meters_finish(struct meters *meters, uint64_t now, struct result *result)
{
	struct power_result *power = &result->power;

	for (size_t i = 0; i < meters->count; i++) {
		struct slot *slot = &meters->slots[i];

		if (now > slot->read_at)
			read_slot(slot, now, false, result);
		slot->meter->publish(slot->meter, result);
	}
	choose_total(power);
	note_dropped_readings(result);
	power->disturbed |= power->watts.state == FIGURE_ESTIMATED;
	if (!figure_present(power->watts))
		power->why_absent = PHRASE_PLAIN(why_no_total(power));
}
