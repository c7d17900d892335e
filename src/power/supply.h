/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One battery or UPS in /sys/class/power_supply. */
#ifndef WAKETOP_POWER_SUPPLY_H
#define WAKETOP_POWER_SUPPLY_H

#include "model/power.h"
#include "sys/sysroot.h"

#define SUPPLIES "/sys/class/power_supply"
#define SUPPLY_STEPS 16

/* Zero it and set the name. */
struct supply {
	char name[64];
	bool present;
	enum battery_state state;
	struct figure watts; /* while discharging; absent if it has not said */
	bool from_slope;
	bool refreshed; /* the last reading differed from the one before */
	struct figure watt_hours;

	/* The gauge's own figures: Wh and W, or else Ah and A. */
	bool counts_charge;
	struct figure level;
	struct figure rate;
	struct figure volts;

	/* When the level was seen to fall, oldest first. */
	struct level_step {
		double time;
		double level;
	} steps[SUPPLY_STEPS];
	size_t step_count;
	bool first_is_step; /* and not merely the first reading */
};

/* `unplugged` says that the machine has a mains supply, and that it is off line. */
void supply_read(struct supply *supply, struct sysroot *root, double now, bool unplugged);

/* After a suspend, which drains the battery while the clock stands still. */
void supply_forget_steps(struct supply *supply);

/* All but the name. */
struct battery_result supply_describe(const struct supply *supply, struct sysroot *root);

#endif
