/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The watched events of a run, by index. Each hit goes to the sink at once. Its record is kept
 * raw, and only the latest of a window are ever put into words.
 */
#ifndef WAKETOP_WATCH_REGISTER_H
#define WAKETOP_WATCH_REGISTER_H

#include <stddef.h>

#include "model/event.h"
#include "util/arena.h"
#include "util/error.h"

struct record_printer {
	const char *(*print)(void *context, struct arena *arena, const void *bytes, size_t size);
	void *context;
};

struct watch_register;

struct watch_register *register_new(struct event_sink sink);
void register_free(struct watch_register *events);

/* Returns its index, or a negative errno value past MAX_WATCHES. The name is copied. */
int register_add(struct watch_register *events, const char *name, struct record_printer printer,
		 struct error *error);
void register_pair(struct watch_register *events, unsigned begin, unsigned end);

/* Gives the sink an EVENT_WATCH for each. */
void register_announce(const struct watch_register *events);

/* `hit` is an EVENT_HIT. The bytes are copied. */
void register_hit(struct watch_register *events, struct event *hit, const void *bytes, size_t size);
void register_lose_probes(const struct watch_register *events, int cpu, uint64_t time);

/* Gives the sink an EVENT_RECORD for each record that is kept, and forgets them. */
void register_flush(struct watch_register *events);
void register_forget(struct watch_register *events);

#endif
