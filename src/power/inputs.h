/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a machine did, as the numbers that the power model takes. */
#ifndef WAKETOP_POWER_INPUTS_H
#define WAKETOP_POWER_INPUTS_H

#include "model/result.h"
#include "power/fit.h"

/* Its strings are valid UTF-8, and empty unless it is a device's or a counter's. */
struct input_key {
	enum power_input_kind kind;
	char id[64];
	char name[96];
};

/* A device that is not listed was at rest. Any other input that is not listed is unknown. */
struct activity {
	struct input_key keys[FIT_MAX_INPUTS];
	double values[FIT_MAX_INPUTS];
	size_t count;
};

/* Takes the CPUs, wakeups, devices, counters and RAPL domains of a finished window. */
void activity_of_result(struct activity *activity, const struct result *result);

/* Inputs past the limit are left out. */
void activity_add(struct activity *activity, const struct input_key *key, double value);

/* NaN if unknown. */
double activity_value(const struct activity *activity, const struct input_key *key);

/* Moves each value that share of the way to `other`'s. */
void activity_blend(struct activity *activity, const struct activity *other, double share);

struct input_key input_key_of_device(struct arena *arena, const struct device_result *device);
bool input_key_equals(const struct input_key *a, const struct input_key *b);
bool input_is_of_device(enum power_input_kind kind);

/* What a second on that CPU costs, as a share of one on the fastest core at its top frequency. */
double cpu_cost(const struct cpu_result *cpu);

#endif
