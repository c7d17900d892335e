/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/say.h"

#include <stdio.h>

#include "util/text.h"

void say(const char *format, ...)
{
	struct arena *scratch = arena_new();
	va_list arguments;

	va_start(arguments, format);
	const char *line = arena_vprintf(scratch, format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s: %s\n", PACKAGE, text_printable(scratch, line));
	arena_free(scratch);
}
