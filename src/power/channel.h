/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The running total of one thing that a meter measures. */
#ifndef WAKETOP_POWER_CHANNEL_H
#define WAKETOP_POWER_CHANNEL_H

#include "model/result.h"

#define CHANNEL_HISTORY 60

struct channel {
	char id[96];
	char name[96];
	enum power_source source;
	enum power_scope scope;
	enum meter_state state; /* at the last reading */

	/* In this window. */
	double joules;
	double seconds;
	bool estimated;
	bool dropped;

	double history[CHANNEL_HISTORY];
	size_t history_count;
};

/* The mean over the `seconds` that just ended. */
void channel_add(struct channel *channel, struct figure watts, double seconds);

/* Leaves out the stretch that just ended. */
void channel_drop(struct channel *channel);

/* Adds the window's mean to the result's domains, and starts the next window. */
void channel_publish(struct channel *channel, struct result *result);

#endif
