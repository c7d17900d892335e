/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds up EVENT_COUNTER for each counter and CPU, and scales what was multiplexed. */
#ifndef WAKETOP_CPU_COUNTER_TOTALS_H
#define WAKETOP_CPU_COUNTER_TOTALS_H

#include "model/event.h"
#include "model/result.h"

struct counter_totals;

struct counter_totals *counter_totals_new(void);
void counter_totals_free(struct counter_totals *totals);

void counter_totals_feed(struct counter_totals *totals, const struct event *event);
/* Starts a window. */
void counter_totals_begin(struct counter_totals *totals);

/*
 * Ends the window and starts the next. The result has its CPUs and consumers, and in `counters`
 * the consumers' unscaled counts, if any counted.
 */
void counter_totals_finish(struct counter_totals *totals, struct result *result);

#endif
