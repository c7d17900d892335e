/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A tracepoint's record in words, by the running kernel's formats, without its addresses. */
#ifndef WAKETOP_WATCH_EVENT_PRINTER_H
#define WAKETOP_WATCH_EVENT_PRINTER_H

#include <stdbool.h>
#include <stddef.h>

#include "util/arena.h"

struct event_printer;

struct event_printer *event_printer_new(void);
void event_printer_free(struct event_printer *printer);

/* Takes a format file. Returns the event's id, or -1 if its fields make no sense. */
int event_printer_learn(struct event_printer *printer, const char *system, const char *format);

/* Some formats print a function, or a string that stays in the kernel. */
bool event_printer_wants_symbols(const struct event_printer *printer);
/* /proc/kallsyms and tracefs's printk_formats; either may be NULL. */
void event_printer_add_names(struct event_printer *printer, const char *symbols,
			     const char *strings);

/* As a struct record_printer's function. The record has at least the common fields. */
const char *event_printer_print(void *context, struct arena *arena, const void *bytes, size_t size);

#endif
