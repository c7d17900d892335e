/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "power/supply.h"

#include <math.h>
#include <string.h>

/* A slope is taken over at least this long where it can be, since the level moves in steps. */
#define SLOPE_SECONDS 10.0

/* Drivers differ on the sign, so the direction comes from the status alone. */
static struct figure read_figure(const struct supply *supply, struct sysroot *root,
				 const char *file, double per_unit)
{
	int64_t value;

	if (sysroot_i64(root, &value, SUPPLIES "/%s/%s", supply->name, file) < 0)
		return figure_absent();
	return figure_measured(fabs((double)value) / per_unit);
}

static struct figure read_micro(const struct supply *supply, struct sysroot *root, const char *file)
{
	return read_figure(supply, root, file, 1e6);
}

static struct figure times_volts(const struct supply *supply, struct figure figure)
{
	if (supply->volts.value <= 0)
		return figure_absent();
	return (struct figure){ figure.value * supply->volts.value, figure.state };
}

static struct figure in_watts(const struct supply *supply, struct figure figure)
{
	return supply->counts_charge ? times_volts(supply, figure) : figure;
}

void supply_forget_steps(struct supply *supply)
{
	supply->step_count = 0;
	supply->first_is_step = false;
}

static void drop_first_step(struct supply *supply)
{
	memmove(supply->steps, supply->steps + 1, --supply->step_count * sizeof(*supply->steps));
	supply->first_is_step = true;
}

static void track_level(struct supply *supply, double now)
{
	const double level = supply->level.value;

	if (supply->step_count) {
		const double last = supply->steps[supply->step_count - 1].level;

		if (level == last)
			return;
		if (level > last)
			supply_forget_steps(supply);
	}
	if (supply->step_count == SUPPLY_STEPS)
		drop_first_step(supply);
	supply->steps[supply->step_count++] = (struct level_step){ now, level };
	while (supply->step_count > 2 &&
	       (!supply->first_is_step || now - supply->steps[1].time >= SLOPE_SECONDS))
		drop_first_step(supply);
}

/* From step to step it is exact. The first reading came at some unknown time after a step. */
static struct figure level_slope(const struct supply *supply)
{
	if (supply->step_count < 2)
		return figure_absent();

	const struct level_step *first = &supply->steps[0];
	const struct level_step *last = &supply->steps[supply->step_count - 1];
	const double fall = (first->level - last->level) * 3600;
	return figure_per(supply->first_is_step ? figure_measured(fall) : figure_estimated(fall),
			  last->time - first->time);
}

static struct figure read_gauge(struct supply *supply, struct sysroot *root)
{
	const struct supply before = *supply;

	supply->level = read_micro(supply, root, "energy_now");
	if (!figure_present(supply->level)) {
		supply->level = read_micro(supply, root, "charge_now");
		supply->counts_charge = figure_present(supply->level);
	} else {
		supply->counts_charge = false;
	}
	supply->rate = read_micro(supply, root, "power_now");
	const bool gives_current = supply->rate.value == 0;
	if (gives_current)
		supply->rate = read_micro(supply, root, "current_now");
	if (gives_current || supply->counts_charge)
		supply->volts = read_micro(supply, root, "voltage_now");

	supply->refreshed = supply->level.value != before.level.value ||
			    supply->rate.value != before.rate.value;
	supply->watt_hours = in_watts(supply, supply->level);
	return gives_current ? times_volts(supply, supply->rate) : supply->rate;
}

void supply_read(struct supply *supply, struct sysroot *root, double now, bool unplugged)
{
	uint64_t present = 1;
	char status[32];

	sysroot_u64(root, &present, SUPPLIES "/%s/present", supply->name);
	supply->present = present;
	supply->state = BATTERY_IDLE;
	supply->watts = figure_absent();
	supply->from_slope = false;
	if (!present) {
		supply_forget_steps(supply);
		return;
	}

	sysroot_read(root, status, sizeof(status), SUPPLIES "/%s/status", supply->name);
	const struct figure watts = read_gauge(supply, root);
	if (strcmp(status, "Charging") == 0)
		supply->state = BATTERY_CHARGING;
	else if (strcmp(status, "Discharging") == 0 ||
		 (strcmp(status, "Unknown") == 0 && unplugged && watts.value > 0))
		supply->state = BATTERY_DISCHARGING;
	if (supply->state != BATTERY_DISCHARGING) {
		supply_forget_steps(supply);
		return;
	}

	if (figure_present(supply->level))
		track_level(supply, now);
	supply->from_slope = watts.value == 0;
	supply->watts = supply->from_slope ? in_watts(supply, level_slope(supply)) : watts;
}

struct battery_result supply_describe(const struct supply *supply, struct sysroot *root)
{
	const bool charge = supply->counts_charge;
	const struct figure full = read_micro(supply, root, charge ? "charge_full" : "energy_full");
	const struct figure design =
		read_micro(supply, root, charge ? "charge_full_design" : "energy_full_design");
	const struct figure cycles = read_figure(supply, root, "cycle_count", 1);
	struct battery_result battery = {
		.state = supply->state,
		.watts = supply->watts,
		.watt_hours = supply->watt_hours,
		.charge = figure_per(supply->level, full.value),
		.health = full.value > 0 ? figure_per(full, design.value) : figure_absent(),
		/* Firmware that does not count says 0. */
		.cycles = cycles.value > 0 ? cycles : figure_absent(),
	};

	if (!figure_present(battery.charge))
		battery.charge = read_figure(supply, root, "capacity", 100);
	battery.charge.value = fmin(battery.charge.value, 1);
	return battery;
}
