/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Printable text in lines, in any script. Each call cuts the next line from the start of *text. */
#ifndef WAKETOP_UTIL_WRAP_H
#define WAKETOP_UTIL_WRAP_H

#include "util/arena.h"

/* At most `width` cells. A longer word is split, after a slash if it has one. */
const char *wrap_line(struct arena *arena, const char **text, int width);

/* A longer word sticks out instead. */
const char *wrap_whole_words(struct arena *arena, const char **text, int width);

#endif
