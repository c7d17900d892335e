/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line on standard error, after the program's name. Whatever it quotes stays text. */
#ifndef WAKETOP_CLI_SAY_H
#define WAKETOP_CLI_SAY_H

#include "util/macros.h"

void say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
