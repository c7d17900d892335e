/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A failure on its way back to cli/, which alone prints it. */
#ifndef WAKETOP_UTIL_ERROR_H
#define WAKETOP_UTIL_ERROR_H

#include "util/macros.h"

struct error {
	char message[640]; /* translated; names the cause and the cure */
};

/* Fills in the message and returns -code, for `return error_set(error, ENOENT, ...)`. */
int error_set(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
