/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A machine whose watts follow a known rule, for the tests of the power model. */
#ifndef WAKETOP_TESTS_SUPPORT_MADE_MACHINE_H
#define WAKETOP_TESTS_SUPPORT_MADE_MACHINE_H

#include "power/model.h"

extern const struct input_key camera_key;

/* 5 W, 3 W a CPU, 0.5 W for 1000 wakeups a second and 4 W of backlight. The camera is always on. */
struct observation observe(double cpus, double wakeups, double brightness);
/* Adds seeded observations and fits. The caller clears the model's set. */
void teach(struct power_model *model, size_t count);
struct result window_of(double seconds, double watts);

#endif
