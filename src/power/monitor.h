/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A window's watts: measured or else estimated, split among their users, and learned from. */
#ifndef WAKETOP_POWER_MONITOR_H
#define WAKETOP_POWER_MONITOR_H

#include "power/meters.h"

struct power_monitor;

/* `root` is borrowed. Returns NULL as meters_new() does. */
struct power_monitor *power_monitor_new(struct sysroot *root, const struct meter_options *options,
					const char *state_directory, struct error *error);
/* Stores what it has learned, if it may. */
void power_monitor_free(struct power_monitor *monitor);

/* The monitor's own, to be begun, sampled and resumed by the caller. */
struct meters *power_monitor_meters(struct power_monitor *monitor);

/* Ends the window. Everything else in the result must be there already. */
void power_monitor_finish(struct power_monitor *monitor, uint64_t now, struct result *result);

#endif
