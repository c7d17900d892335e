/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who used the power. */
#ifndef WAKETOP_POWER_SPLIT_H
#define WAKETOP_POWER_SPLIT_H

#include "power/model.h"

/*
 * Shares the result's total out among its consumers, its devices and its power's parts. No part is
 * negative, and with the remainder they add up to the total.
 */
void power_split(struct result *result, const struct power_model *model,
		 const struct activity *activity);

#endif
