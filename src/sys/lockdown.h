/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's lockdown. */
#ifndef WAKETOP_SYS_LOCKDOWN_H
#define WAKETOP_SYS_LOCKDOWN_H

#include "sys/sysroot.h"

/* Whether it is the kind that forbids all tracing. */
bool lockdown_is_confidential(struct sysroot *root);

#endif
