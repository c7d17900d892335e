/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A time namespace, as in a restored container, shifts our clock but not the stamps of events. */
#ifndef WAKETOP_SYS_TIME_NAMESPACE_H
#define WAKETOP_SYS_TIME_NAMESPACE_H

#include "sys/sysroot.h"

/* What to add to a stamp, modulo 2^64, to have it on the clock of clock_now(). Mostly 0. */
uint64_t time_namespace_shift(struct sysroot *root);

#endif
