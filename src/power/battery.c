/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All of the system's batteries as one meter, and its UPS as another. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "power/meter.h"
#include "power/supply.h"
#include "power/tally.h"
#include "util/alloc.h"
#include "util/text.h"

#define USUAL_PERIOD 5.0
#define LONGEST_PERIOD 30.0
/* Without a rate, the moment at which the level falls is the measurement. */
#define SLOPE_PERIOD 1.0
/* Gauges average over up to a minute, and start from 0 when the mains goes. */
#define SETTLING_SECONDS 60.0
#define SETTLING_WATTS 1.0
/* No running machine draws less. */
#define LEAST_WATTS 0.25

enum role {
	ROLE_BATTERY,
	ROLE_UPS,
	BANK_COUNT,
	ROLE_MAINS = BANK_COUNT,
	ROLE_NONE,
};

struct entry {
	struct supply supply;
	enum role role;
};

/* The supplies of one role. */
struct bank {
	struct tally tally;
	bool present;
	bool seen_idle; /* at the last reading */
	double settled_at;
	bool disturbed;
};

struct battery_meter {
	struct meter meter;
	struct sysroot *root;
	struct entry *entries;
	size_t count;
	struct bank banks[BANK_COUNT];
};

static enum role read_role(struct sysroot *root, const char *name)
{
	char type[32];
	char scope[32];

	sysroot_read(root, type, sizeof(type), SUPPLIES "/%s/type", name);
	sysroot_read(root, scope, sizeof(scope), SUPPLIES "/%s/scope", name);
	if (strcmp(scope, "Device") == 0)
		return ROLE_NONE;
	if (strcmp(type, "Battery") == 0)
		return ROLE_BATTERY;
	if (strcmp(type, "UPS") == 0)
		return ROLE_UPS;
	return strcmp(type, "Mains") == 0 ? ROLE_MAINS : ROLE_NONE;
}

static struct entry find_or_probe(const struct battery_meter *meter, const char *name)
{
	struct entry entry = { 0 };

	for (size_t i = 0; i < meter->count; i++) {
		if (strcmp(meter->entries[i].supply.name, name) == 0)
			return meter->entries[i];
	}
	text_copy(entry.supply.name, sizeof(entry.supply.name), name);
	entry.role = read_role(meter->root, name);
	return entry;
}

static void list_supplies(struct battery_meter *meter)
{
	struct arena *arena = arena_new();
	const struct name_list list = sysroot_list(meter->root, arena, SUPPLIES);
	struct entry *entries = xcalloc(list.count, sizeof(*entries));

	for (size_t i = 0; i < list.count; i++)
		entries[i] = find_or_probe(meter, list.names[i]);
	free(meter->entries);
	meter->entries = entries;
	meter->count = list.count;
	arena_free(arena);
}

/* 1 or 0; absent on a machine that does not say. */
static struct figure read_mains(const struct battery_meter *meter)
{
	struct figure mains = figure_absent();

	for (size_t i = 0; i < meter->count && mains.value == 0; i++) {
		uint64_t online;

		if (meter->entries[i].role == ROLE_MAINS &&
		    sysroot_u64(meter->root, &online, SUPPLIES "/%s/online",
				meter->entries[i].supply.name) == 0)
			mains = figure_measured(online != 0);
	}
	return mains;
}

static void add_up(struct battery_meter *meter, enum role role, const struct stretch *stretch,
		   bool on_mains)
{
	struct bank *bank = &meter->banks[role];
	struct figure watts = figure_absent();
	bool discharging = false;
	bool pending = false;

	bank->present = false;
	for (size_t i = 0; i < meter->count; i++) {
		const struct supply *supply = &meter->entries[i].supply;

		if (meter->entries[i].role != role || !supply->present)
			continue;
		bank->present = true;
		if (supply->state != BATTERY_DISCHARGING)
			continue;
		discharging = true;
		/* A spare may claim to discharge at a rate of 0; one with no rate is unknown. */
		pending |= !figure_present(supply->watts) && !figure_present(supply->rate);
		watts = figure_add(watts, supply->watts);
	}

	/* Beside a weak charger, a battery gives only a part of the power. */
	const bool idle = !discharging || on_mains;
	if (!idle && (bank->seen_idle || stretch->suspended))
		bank->settled_at = stretch->end + SETTLING_SECONDS;
	/* Some of the stretch was still on mains. */
	bank->tally.estimated |= !idle && bank->seen_idle;
	bank->seen_idle = idle;

	const bool settling = stretch->end < bank->settled_at;
	if (idle)
		tally_skip(&bank->tally, METER_NOT_DISCHARGING, stretch->seconds);
	else if (pending || watts.value < (settling ? SETTLING_WATTS : LEAST_WATTS))
		tally_skip(&bank->tally, METER_SETTLING, stretch->seconds);
	else
		tally_add(&bank->tally, watts, stretch->seconds);
	bank->disturbed |= !idle && (settling || bank->tally.state != METER_OK);
}

/* Follows the gauge: less often while it repeats itself. */
static double next_period(const struct battery_meter *meter)
{
	bool discharging = false;
	bool refreshed = false;

	for (size_t i = 0; i < meter->count; i++) {
		const struct entry *entry = &meter->entries[i];

		if (entry->supply.state != BATTERY_DISCHARGING ||
		    meter->banks[entry->role].seen_idle)
			continue;
		if (entry->supply.from_slope)
			return SLOPE_PERIOD;
		discharging = true;
		refreshed |= entry->supply.refreshed;
	}
	if (!discharging)
		return 0;
	return fmin(fmax(meter->meter.period * (refreshed ? 0.9 : 2), USUAL_PERIOD),
		    LONGEST_PERIOD);
}

static void read_batteries(struct meter *base, const struct stretch *stretch)
{
	struct battery_meter *meter = (struct battery_meter *)base;

	list_supplies(meter);
	const struct figure mains = read_mains(meter);
	for (size_t i = 0; i < meter->count; i++) {
		struct supply *supply = &meter->entries[i].supply;

		if (stretch->suspended)
			supply_forget_steps(supply);
		if (meter->entries[i].role < BANK_COUNT)
			supply_read(supply, meter->root, stretch->end,
				    figure_present(mains) && mains.value == 0);
	}
	add_up(meter, ROLE_BATTERY, stretch, mains.value > 0);
	add_up(meter, ROLE_UPS, stretch, false);
	base->period = next_period(meter);
}

static void publish_bank(struct battery_meter *meter, enum role role, struct result *result)
{
	struct power_result *power = &result->power;
	struct bank *bank = &meter->banks[role];
	struct figure watt_hours = figure_absent();
	const char *names = NULL;

	for (size_t i = 0; i < meter->count; i++) {
		const struct supply *supply = &meter->entries[i].supply;

		if (meter->entries[i].role != role || !supply->present)
			continue;
		struct battery_result *battery =
			ARENA_PUSH(result->arena, power->batteries, power->battery_count);
		*battery = supply_describe(supply, meter->root);
		battery->name = arena_strdup(result->arena, supply->name);
		if (bank->tally.state == METER_SETTLING && battery->watts.value < SETTLING_WATTS)
			battery->watts = figure_absent();
		watt_hours = figure_add(watt_hours, battery->watt_hours);
		names = text_join(result->arena, names, " + ", battery->name);
		/* What charges a battery shows at the wall, and is not the machine's use. */
		power->disturbed |= supply->state == BATTERY_CHARGING;
	}
	text_copy(bank->tally.name, sizeof(bank->tally.name), names ? names : "");
	tally_publish(&bank->tally, result);

	const struct figure watts = power->domains[power->domain_count - 1].watts;
	if (figure_present(watt_hours) && watts.value > 0 && !figure_present(power->seconds_left))
		power->seconds_left =
			(struct figure){ watt_hours.value * 3600 / watts.value, watts.state };
	power->disturbed |= bank->disturbed;
	bank->disturbed = false;
}

static void publish_batteries(struct meter *base, struct result *result)
{
	struct battery_meter *meter = (struct battery_meter *)base;

	for (enum role role = 0; role < BANK_COUNT; role++) {
		if (meter->banks[role].present)
			publish_bank(meter, role, result);
	}
}

static void free_batteries(struct meter *base)
{
	free(((struct battery_meter *)base)->entries);
	free(base);
}

struct meter *battery_meter_new(struct sysroot *root)
{
	struct battery_meter *meter = xcalloc(1, sizeof(*meter));

	meter->meter = (struct meter){ .read = read_batteries,
				       .publish = publish_batteries,
				       .free = free_batteries };
	meter->root = root;
	meter->banks[ROLE_BATTERY].tally = (struct tally){ .id = "battery",
							   .source = POWER_SOURCE_BATTERY,
							   .scope = POWER_SCOPE_MACHINE };
	meter->banks[ROLE_UPS].tally = (struct tally){ .id = "ups",
						       .source = POWER_SOURCE_BATTERY,
						       .scope = POWER_SCOPE_UPS };
	return &meter->meter;
}
