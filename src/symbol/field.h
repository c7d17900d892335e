/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One field of the lines that describe a stack, which have tabs between them. */
#ifndef WAKETOP_SYMBOL_FIELD_H
#define WAKETOP_SYMBOL_FIELD_H

#include <stdio.h>
#include <string.h>

#define MAX_FIELD_BYTES 400

/* Cut to fit, and with nothing in it that would end the field or its line. */
static inline void write_field(FILE *out, const char *text)
{
	for (size_t i = 0, length = strlen(text); i < length && i < MAX_FIELD_BYTES; i++)
		fputc(text[i] == '\t' || text[i] == '\n' ? '?' : text[i], out);
}

#endif
