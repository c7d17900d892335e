/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Other people's bytes as harmless UTF-8, and its width in terminal cells, in any locale. */
#ifndef WAKETOP_UTIL_TEXT_H
#define WAKETOP_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "util/arena.h"

/* Valid UTF-8: each broken sequence becomes U+FFFD. */
char *text_repair(struct arena *arena, const char *bytes);

/* Repaired, with control and direction-changing characters spelled out, as in \x1b. */
char *text_printable(struct arena *arena, const char *bytes);

size_t text_width(const char *text);

/* The length in bytes of the longest start of `text` that fits in `width` cells. */
size_t text_fit(const char *text, size_t width);

bool text_starts_with(const char *text, const char *prefix);

/* Cuts white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* Copies as much as fits, and always ends the copy. */
void text_copy(char *to, size_t size, const char *from);

#endif
