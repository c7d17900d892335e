/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/register.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/i18n.h"

struct kept_record {
	struct event hit;
	unsigned char *bytes;
	size_t size;
	size_t room;
};

struct entry {
	char *name;
	struct record_printer printer;
	enum watch_role role;
	unsigned begin;
	uint64_t hits; /* since the last flush */
	struct kept_record *latest; /* a ring of LATEST_RECORDS; NULL until the first hit */
};

struct watch_register {
	struct event_sink sink;
	size_t count;
	struct entry entries[MAX_WATCHES];
};

struct watch_register *register_new(struct event_sink sink)
{
	struct watch_register *events = xcalloc(1, sizeof(*events));

	events->sink = sink;
	return events;
}

void register_free(struct watch_register *events)
{
	for (size_t i = 0; i < events->count; i++) {
		for (size_t j = 0; events->entries[i].latest && j < LATEST_RECORDS; j++)
			free(events->entries[i].latest[j].bytes);
		free(events->entries[i].latest);
		free(events->entries[i].name);
	}
	free(events);
}

int register_add(struct watch_register *events, const char *name, struct record_printer printer,
		 struct error *error)
{
	if (events->count == MAX_WATCHES)
		return error_set(error, E2BIG,
				 _("more than %d events and probes match; narrow the patterns"),
				 MAX_WATCHES);
	events->entries[events->count] =
		(struct entry){ .name = xstrdup(name), .printer = printer };
	return (int)events->count++;
}

void register_pair(struct watch_register *events, unsigned begin, unsigned end)
{
	events->entries[begin].role = WATCH_BEGIN;
	events->entries[end].role = WATCH_END;
	events->entries[begin].begin = events->entries[end].begin = begin;
}

void register_announce(const struct watch_register *events)
{
	for (unsigned i = 0; i < events->count; i++) {
		const struct entry *entry = &events->entries[i];
		struct event event = { .kind = EVENT_WATCH,
				       .tid = -1,
				       .watch = { i, entry->role, entry->begin },
				       .text = entry->name };

		events->sink.take(events->sink.context, &event);
	}
}

void register_hit(struct watch_register *events, struct event *hit, const void *bytes, size_t size)
{
	struct entry *entry = &events->entries[hit->hit.index];

	if (!entry->latest)
		entry->latest = xcalloc(LATEST_RECORDS, sizeof(*entry->latest));

	struct kept_record *record = &entry->latest[entry->hits++ % LATEST_RECORDS];
	if (size >= record->room) {
		record->room = size + 1;
		record->bytes = xreallocarray(record->bytes, record->room, 1);
	}
	record->hit = *hit;
	record->size = size;
	memcpy(record->bytes, bytes, size);
	/* A string that the record fails to end stops here. */
	record->bytes[size] = '\0';
	events->sink.take(events->sink.context, hit);
}

void register_lose_probes(const struct watch_register *events, int cpu, uint64_t time)
{
	struct event event = { .time = time, .kind = EVENT_PROBE_GAP, .cpu = cpu, .tid = -1 };

	events->sink.take(events->sink.context, &event);
}

static void flush_entry(const struct watch_register *events, const struct entry *entry)
{
	const uint64_t first = entry->hits > LATEST_RECORDS ? entry->hits - LATEST_RECORDS : 0;
	struct arena *arena = arena_new();

	for (uint64_t i = first; i < entry->hits; i++) {
		const struct kept_record *record = &entry->latest[i % LATEST_RECORDS];
		struct event event = record->hit;

		event.kind = EVENT_RECORD;
		event.text = entry->printer.print(entry->printer.context, arena, record->bytes,
						  record->size);
		events->sink.take(events->sink.context, &event);
	}
	arena_free(arena);
}

void register_flush(struct watch_register *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->entries[i].hits)
			flush_entry(events, &events->entries[i]);
	}
	register_forget(events);
}

void register_forget(struct watch_register *events)
{
	for (size_t i = 0; i < events->count; i++)
		events->entries[i].hits = 0;
}
