/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for power that the summary, the Power page and --calibrate share. */
#ifndef WAKETOP_VIEW_POWER_H
#define WAKETOP_VIEW_POWER_H

#include "view/view.h"

/* Adds the watts, what they cover, the time left and a workload's energy to the headline. */
void add_power_headline(struct table *headline, const struct result *result);

/* The model's coefficients. Adds nothing if there is no model. */
void add_power_model(struct page *page, const struct power_model_result *model);

/* As in "whole machine". */
const char *power_scope_title(enum power_scope scope);
const char *power_source_title(enum power_source source);

#endif
