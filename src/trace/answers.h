/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The readings of a recording, found by name: another release may ask in another order. */
#ifndef WAKETOP_TRACE_ANSWERS_H
#define WAKETOP_TRACE_ANSWERS_H

#include <stdbool.h>

#include "sys/reading.h"

#define ANSWERS_MAX_BYTES (128U << 20)

struct answers;

struct answers *answers_new(void);
void answers_free(struct answers *answers);

/*
 * Copies a reading of the call that comes next. The oldest names make room for it; returns false
 * if that call's readings alone are past the limit.
 */
bool answers_add(struct answers *answers, const struct reading *reading);
/* One of a later call. It is kept only if its name has no other. */
void answers_foresee(struct answers *answers, const struct reading *reading);
void answers_end_call(struct answers *answers);

/*
 * Fills in a reading: with this call's for that name, in turn, or else with the last there was.
 * Returns false if there is none.
 */
bool answers_find(struct answers *answers, struct reading *reading);

/* Process ids are reused, so what was read under /proc/PID holds for one window only. */
void answers_forget_processes(struct answers *answers);

#endif
