/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An application's phases: what each thread is charged between a begin and its end. */
#ifndef WAKETOP_PROCESS_PHASES_H
#define WAKETOP_PROCESS_PHASES_H

#include "process/ledger.h"

struct phase_totals {
	uint64_t count;
	uint64_t ns;
	uint64_t cpu_ns;
	uint64_t wakeups;
	uint64_t caused_wakeups;
};

struct phases;

struct phases *phases_new(void);
void phases_free(struct phases *phases);

/* A phase is a number below MAX_WATCHES. The task's totals must be up to date. */
void phases_enter(struct phases *phases, unsigned phase, const struct account *task, uint64_t time);
void phases_leave(struct phases *phases, unsigned phase, const struct account *task, uint64_t time);

/* Ends all that the task is in. Call it before its totals are moved or it is dropped. */
void phases_leave_task(struct phases *phases, const struct account *task, uint64_t time);
void phases_leave_all(struct phases *phases, uint64_t time);

/* At a window's end: charges what is under way, and takes the tasks' totals to start again at 0. */
void phases_close_window(struct phases *phases, uint64_t time);
struct phase_totals phases_totals(const struct phases *phases, unsigned phase);
void phases_clear(struct phases *phases);

#endif
