/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/entry.h"

#include <assert.h>

#include "util/hash.h"

void survey_add(struct survey *survey, const struct entry_head *head)
{
	if (head->kind != ENTRY_RECORD && head->kind != ENTRY_DAMAGED)
		return;
	if (!survey->records++ || head->time < survey->first_time)
		survey->first_time = head->time;
	if (head->time > survey->last_time)
		survey->last_time = head->time;
	if (head->tracepoint >= 0 && head->kind == ENTRY_RECORD)
		survey->seen[head->tracepoint] = true;
	survey->has_misprints |= head->misprinted;
	survey->has_contexts |= head->in_interrupt;
	cpuset_add(&survey->cpus, head->cpu);
}

int entry_find_tracepoint(const char *name)
{
	const struct tracepoint *tracepoint = tracepoint_find(name);

	assert(tracepoint_count() <= ENTRY_MAX_TRACEPOINTS);
	return tracepoint ? (int)(tracepoint - tracepoint_at(0)) : -1;
}

void entry_name_function(struct entry *entry, struct event *event, const char *name, size_t length)
{
	if (length >= sizeof(entry->text))
		length = sizeof(entry->text) - 1;
	memcpy(entry->text, name, length);
	entry->text[length] = '\0';
	event->text = entry->text;
	/* Two hashes fill the word, so that no two functions come to share a row. */
	event->call.function = (uint64_t)hash_bytes(entry->text, length) << 32 |
			       hash_bytes(entry->text, length + 1);
}

bool entry_is_stack(const char *name)
{
	return strcmp(name, "kernel_stack") == 0 || strcmp(name, "user_stack") == 0;
}
