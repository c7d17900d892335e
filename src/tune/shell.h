/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line of shell that makes a change: printable ASCII, whatever the names hold. */
#ifndef WAKETOP_TUNE_SHELL_H
#define WAKETOP_TUNE_SHELL_H

#include "sys/setting.h"

/* `interface` is the name of a network interface, for the kinds that concern one. */
const char *shell_line(struct arena *arena, struct setting setting, const char *interface,
		       const char *value);

#endif
