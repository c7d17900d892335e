/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/changes.h"

#include <errno.h>
#include <string.h>

static bool same(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* NULL, with the change marked as failed, if it cannot be read. */
static const char *read_value(const struct change_scope *scope, struct change *change)
{
	char value[SETTING_VALUE_SIZE];
	const int status = setting_read(scope->root, change->setting, value);

	if (status == 0)
		return arena_strdup(scope->arena, value);
	change->outcome = CHANGE_FAILED;
	change->failure = -status;
	return NULL;
}

static void write_and_check(const struct change_scope *scope, struct change *change)
{
	const int status = setting_write(scope->root, change->setting, change->value);

	change->found = read_value(scope, change);
	if (status < 0) {
		change->outcome = CHANGE_FAILED;
		change->failure = -status;
	} else if (change->found) {
		change->outcome = same(change->found, change->value) ? CHANGE_DONE : CHANGE_IGNORED;
	}
}

static bool same_setting(const struct journal_entry *a, const struct journal_entry *b)
{
	return a->identity == b->identity && a->setting.kind == b->setting.kind &&
	       same(a->setting.target, b->setting.target);
}

const char *changes_first_value(const struct change_scope *scope, struct setting setting)
{
	const struct journal_entry wanted = { .setting = setting,
					      .identity = setting_identity(setting) };

	for (size_t i = 0; i < scope->file.count; i++) {
		if (same_setting(&scope->file.entries[i], &wanted))
			return scope->file.entries[i].before;
	}
	return NULL;
}

/* Leaves one entry for each setting, and none for a setting that is as it was. */
static void compact(struct change_scope *scope)
{
	const struct journal_entry *entries = scope->file.entries;
	struct journal_entry *merged = NULL;
	size_t count = 0;

	for (size_t i = 0; i < scope->file.count; i++) {
		size_t at = 0;

		if (same(entries[i].before, entries[i].after))
			continue;
		while (at < count && !same_setting(&merged[at], &entries[i]))
			at++;
		if (at == count)
			*ARENA_PUSH(scope->arena, merged, count) = entries[i];
		/* If someone else chose a value in between, theirs is the one to return to. */
		else if (!scope->temporary && !same(merged[at].after, entries[i].before))
			merged[at] = entries[i];
		else
			merged[at].after = entries[i].after;
	}
	scope->file.count = 0;
	for (size_t i = 0; i < count; i++) {
		if (!same(merged[i].before, merged[i].after))
			scope->file.entries[scope->file.count++] = merged[i];
	}
}

int changes_make(struct change_scope *scope, struct change *changes, size_t count,
		 struct error *error)
{
	struct journal_file *file = &scope->file;
	const size_t first_new = file->count;

	for (struct change *change = changes; change < changes + count; change++) {
		change->before = change->found = read_value(scope, change);
		if (!change->before)
			continue;
		change->outcome =
			same(change->before, change->value) ? CHANGE_NOT_NEEDED : CHANGE_DONE;
		if (change->outcome == CHANGE_DONE)
			*ARENA_PUSH(scope->arena, file->entries, file->count) =
				(struct journal_entry){ change->id, change->setting,
							setting_identity(change->setting),
							change->before, change->value };
	}
	if (file->count == first_new)
		return 0;
	const int status = journal_file_store(file, scope->arena, error);
	if (status < 0)
		return status;

	struct journal_entry *entry = &file->entries[first_new];
	for (struct change *change = changes; change < changes + count; change++) {
		if (change->outcome != CHANGE_DONE)
			continue;
		write_and_check(scope, change);
		/* A write that seems ignored may yet take effect, and a temporary one must not
		 * stay. */
		if (change->found && !(scope->temporary && change->outcome == CHANGE_IGNORED))
			entry->after = change->found;
		entry++;
	}

	/* Only tidying: should it fail, the stored journal undoes everything just as well. */
	struct error ignored;
	compact(scope);
	journal_file_store(file, scope->arena, &ignored);
	return 0;
}

static void reverse(const struct change_scope *scope, const struct journal_entry *entry,
		    struct change *change)
{
	*change = (struct change){ .id = entry->id,
				   .setting = entry->setting,
				   .value = entry->before,
				   .outcome = CHANGE_GONE };
	if (setting_identity(entry->setting) != entry->identity)
		return;

	change->before = change->found = read_value(scope, change);
	if (!change->before) {
		/* An offline CPU's files are missing too, but its settings come back with it. */
		if (change->failure == ENODEV || (change->failure == ENOENT && entry->identity))
			change->outcome = CHANGE_GONE;
	} else if (same(change->before, entry->before)) {
		change->outcome = CHANGE_NOT_NEEDED;
	} else if (!scope->temporary && !same(change->before, entry->after)) {
		change->outcome = CHANGE_OVERRULED;
	} else {
		write_and_check(scope, change);
	}
}

int changes_reverse(struct change_scope *scope, struct restoration *restoration,
		    struct error *error)
{
	struct journal_file *file = &scope->file;
	const size_t count = file->count;
	struct change *changes = ARENA_NEW(scope->arena, struct change, count);

	for (size_t i = 0; i < count; i++)
		reverse(scope, &file->entries[count - 1 - i], &changes[i]);
	*restoration = (struct restoration){ changes, count, file->stale_count };

	file->count = 0;
	for (size_t i = 0; i < count; i++) {
		const enum change_outcome outcome = changes[count - 1 - i].outcome;

		if (outcome == CHANGE_FAILED || outcome == CHANGE_IGNORED)
			file->entries[file->count++] = file->entries[i];
	}
	return journal_file_store(file, scope->arena, error);
}
