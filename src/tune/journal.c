/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/journal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tune/changes.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/state_file.h"

#define LASTING_FILE "journal.json"
#define TEMPORARY_FILE "temporary.json"
/* Held for the length of one operation. */
#define ACCESS_LOCK "journal.lock"
/* Held for as long as the temporary scope's owner lives, and only tried under the other lock. */
#define OWNER_LOCK "temporary.lock"

struct journal {
	struct sysroot *root;
	char *directory;
	int access_lock;
	int owner_lock;
};

struct journal *journal_new(struct sysroot *root, const char *state_directory)
{
	struct journal *journal = xcalloc(1, sizeof(*journal));

	*journal = (struct journal){ root, xstrdup(state_directory), -1, -1 };
	return journal;
}

void journal_free(struct journal *journal)
{
	struct error ignored;

	if (!journal)
		return;
	journal_end_temporary(journal, &ignored);
	free(journal->directory);
	free(journal);
}

/* Also true if there is no telling, so that the attempt to use the file gives the reason. */
static bool may_exist(const struct journal *journal, const char *name)
{
	char *path = xasprintf("%s/%s", journal->directory, name);
	const bool missing = access(path, F_OK) < 0 && errno == ENOENT;

	free(path);
	return !missing;
}

/* Returns the descriptor that holds the lock. */
static int take_lock(const struct journal *journal, const char *name, int how, struct error *error)
{
	const int lock = state_file_lock(journal->directory, name, how);

	if (lock >= 0)
		return lock;
	if (lock == -EWOULDBLOCK)
		return error_set(
			error, EBUSY,
			_("another waketop is calibrating; wait for it to end, or stop it"));
	return error_set(
		error, -lock,
		_("cannot keep a journal in %s: %s; run as root, or name another directory with --state-dir"),
		journal->directory, strerror(-lock));
}

static void release(int *lock)
{
	if (*lock >= 0)
		close(*lock);
	*lock = -1;
}

static int load_scope(const struct journal *journal, struct arena *arena, bool temporary,
		      struct change_scope *scope, struct error *error)
{
	*scope = (struct change_scope){ journal->root, arena, { 0 }, temporary };
	scope->file.directory = journal->directory;
	scope->file.name = temporary ? TEMPORARY_FILE : LASTING_FILE;
	scope->file.boot_id = sysroot_text(journal->root, arena, "/proc/sys/kernel/random/boot_id");
	if (!scope->file.boot_id)
		return error_set(error, ENOENT,
				 _("cannot tell this boot from the next: is /proc mounted?"));
	return journal_file_load(&scope->file, arena, error);
}

static int make(const struct journal *journal, struct arena *arena, bool temporary,
		struct change *changes, size_t count, struct error *error)
{
	struct change_scope scope;
	const int status = load_scope(journal, arena, temporary, &scope, error);

	return status < 0 ? status : changes_make(&scope, changes, count, error);
}

static int restore(const struct journal *journal, struct arena *arena, bool temporary,
		   struct restoration *restoration, struct error *error)
{
	struct change_scope scope;
	const int status = load_scope(journal, arena, temporary, &scope, error);

	return status < 0 ? status : changes_reverse(&scope, restoration, error);
}

static void leave(struct journal *journal)
{
	release(&journal->owner_lock);
	release(&journal->access_lock);
}

/* Takes both locks, and puts back what an earlier owner left behind. */
static int enter(struct journal *journal, struct arena *arena, struct restoration *recovered,
		 struct error *error)
{
	if (!sysroot_is_live(journal->root))
		return error_set(error, EROFS,
				 _("a captured tree is never changed; leave out --sysroot"));
	journal->access_lock = take_lock(journal, ACCESS_LOCK, LOCK_EX, error);
	if (journal->access_lock < 0)
		return journal->access_lock;

	int status = take_lock(journal, OWNER_LOCK, LOCK_EX | LOCK_NB, error);
	if (status < 0) {
		release(&journal->access_lock);
		return status;
	}
	journal->owner_lock = status;
	status = may_exist(journal, TEMPORARY_FILE)
			 ? restore(journal, arena, true, recovered, error)
			 : 0;
	if (status < 0)
		leave(journal);
	return status;
}

int journal_apply(struct journal *journal, struct arena *arena, struct change *changes,
		  size_t count, struct error *error)
{
	struct restoration recovered;
	int status = enter(journal, arena, &recovered, error);

	if (status < 0)
		return status;
	status = make(journal, arena, false, changes, count, error);
	leave(journal);
	return status;
}

int journal_undo(struct journal *journal, struct arena *arena, struct restoration *restoration,
		 struct error *error)
{
	struct restoration recovered;

	*restoration = (struct restoration){ 0 };
	if (sysroot_is_live(journal->root) && !may_exist(journal, LASTING_FILE))
		return 0;
	int status = enter(journal, arena, &recovered, error);
	if (status < 0)
		return status;
	status = restore(journal, arena, false, restoration, error);
	leave(journal);
	return status;
}

const char *journal_first_value(struct journal *journal, struct arena *arena,
				struct setting setting)
{
	struct change_scope scope;
	struct error ignored;

	/* The file is only ever replaced whole, so reading it needs no lock. */
	if (!sysroot_is_live(journal->root) ||
	    load_scope(journal, arena, false, &scope, &ignored) < 0)
		return NULL;
	return changes_first_value(&scope, setting);
}

int journal_recover(struct journal *journal, struct arena *arena, struct restoration *restoration,
		    struct error *error)
{
	*restoration = (struct restoration){ 0 };
	if (!sysroot_is_live(journal->root) || !may_exist(journal, TEMPORARY_FILE))
		return 0;
	const int status = enter(journal, arena, restoration, error);
	if (status == 0)
		leave(journal);
	return status == -EBUSY ? 0 : status;
}

int journal_begin_temporary(struct journal *journal, struct error *error)
{
	struct arena *arena = arena_new();
	struct restoration recovered;
	const int status = enter(journal, arena, &recovered, error);

	release(&journal->access_lock);
	arena_free(arena);
	return status;
}

static int change_status(const struct change *change, struct error *error)
{
	if (change->outcome != CHANGE_FAILED && change->outcome != CHANGE_IGNORED)
		return 0;
	const bool failed = change->outcome == CHANGE_FAILED;
	return error_set(error, failed ? change->failure : EIO, _("cannot set %s to %s: %s"),
			 change->id, change->value,
			 failed ? strerror(change->failure) : _("the write had no effect"));
}

int journal_assign_temporary(struct journal *journal, struct setting setting, const char *value,
			     struct error *error)
{
	struct change change = { .id = setting.kind == SETTING_FILE
					       ? setting.target
					       : setting_kind_key(setting.kind),
				 .setting = setting,
				 .value = value };
	int status = journal->owner_lock < 0 ? journal_begin_temporary(journal, error) : 0;

	if (status < 0)
		return status;
	struct arena *arena = arena_new();
	status = make(journal, arena, true, &change, 1, error);
	if (status == 0)
		status = change_status(&change, error);
	arena_free(arena);
	return status;
}

int journal_end_temporary(struct journal *journal, struct error *error)
{
	struct restoration restoration = { 0 };

	if (journal->owner_lock < 0)
		return 0;
	struct arena *arena = arena_new();
	int status = restore(journal, arena, true, &restoration, error);
	for (size_t i = 0; i < restoration.count && status == 0; i++)
		status = change_status(&restoration.changes[i], error);
	arena_free(arena);
	leave(journal);
	return status;
}
