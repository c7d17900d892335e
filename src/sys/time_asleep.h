/* SPDX-License-Identifier: GPL-2.0-or-later */
/* clock_suspended() as a reading, which a captured tree or a recording can answer too. */
#ifndef WAKETOP_SYS_TIME_ASLEEP_H
#define WAKETOP_SYS_TIME_ASLEEP_H

#include "sys/sysroot.h"

/* Nanoseconds since boot. Returns 0 or a negative errno value. */
int read_time_asleep(struct sysroot *root, uint64_t *nanoseconds);

#endif
