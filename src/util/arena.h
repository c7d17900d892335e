/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that is freed all at once. Whatever comes from an arena is zeroed and belongs to it. */
#ifndef WAKETOP_UTIL_ARENA_H
#define WAKETOP_UTIL_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "util/macros.h"

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);

__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Room for one more item in an array of `count` that only this function has ever allocated. */
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, void *items, size_t count,
						  size_t size);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Appends a zeroed item and yields its address. Earlier items may move. */
#define ARENA_PUSH(arena, items, count) \
	((items) = arena_grow(arena, items, count, sizeof(*(items))), &(items)[(count)++])

#endif
