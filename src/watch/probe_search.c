/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/probe_search.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/i18n.h"

/* How much of an error may go to the names of the probes that there are. */
#define LONGEST_OFFER 300

/* The second is DTrace's custom, as in Python's gc__start and gc__done. */
static const struct phase_ending {
	const char *begin;
	const char *end;
} phase_endings[] = { { "__begin", "__end" }, { "__start", "__done" } };

struct place {
	dev_t device;
	ino_t inode;
	uint64_t offset;
};

struct search {
	struct arena *arena;
	struct probe_sites *sites;
	struct place *places; /* one for each site */
	size_t place_count;
	struct error *error;

	/* Of the pattern in hand. */
	const char *probe_pattern;
	bool matched;
	const char *others; /* the names that did not match, each between spaces */
	bool more_others;
};

/* The file's name may have colons of its own. NULL if there are not two. */
static const char *end_of_file_name(const char *pattern)
{
	const char *last = strrchr(pattern, ':');

	return last ? memrchr(pattern, ':', (size_t)(last - pattern)) : NULL;
}

bool probe_pattern_is_whole(const char *pattern)
{
	const char *end = end_of_file_name(pattern);

	return end && end != pattern && end[1] != ':' && strrchr(pattern, ':')[1];
}

/* NULL unless it ends so. */
static const char *without_ending(struct arena *arena, const char *name, const char *ending)
{
	const size_t length = strlen(name);
	const size_t cut = strlen(ending);

	return length > cut && strcmp(name + length - cut, ending) == 0
		       ? arena_printf(arena, "%.*s", (int)(length - cut), name)
		       : NULL;
}

const char *probe_phase_end(struct arena *arena, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(phase_endings); i++) {
		const char *phase = without_ending(arena, name, phase_endings[i].begin);

		if (phase)
			return arena_printf(arena, "%s%s", phase, phase_endings[i].end);
	}
	return NULL;
}

static bool matches(const struct search *search, const char *name)
{
	return name && fnmatch(search->probe_pattern, name, FNM_CASEFOLD) == 0;
}

/* A phase's name stands for both of its probes. */
static bool wants(void *context, const char *name)
{
	struct search *search = context;
	struct arena *arena = search->arena;
	bool wanted = matches(search, name);

	for (size_t i = 0; i < COUNT_OF(phase_endings) && !wanted; i++)
		wanted = matches(search, without_ending(arena, name, phase_endings[i].begin)) ||
			 matches(search, without_ending(arena, name, phase_endings[i].end));
	if (wanted || search->more_others)
		return wanted;
	if (strstr(search->others, arena_printf(arena, " %s ", name)))
		return false;
	search->more_others = strlen(search->others) + strlen(name) > LONGEST_OFFER;
	search->others =
		arena_printf(arena, "%s%s ", search->others, search->more_others ? "..." : name);
	return false;
}

static int add_site(struct search *search, const struct usdt_site *site, const struct stat *about)
{
	const struct place place = { about->st_dev, about->st_ino, site->offset };

	search->matched = true;
	for (size_t i = 0; i < search->place_count; i++) {
		const struct place *other = &search->places[i];

		if (other->offset == place.offset && other->inode == place.inode &&
		    other->device == place.device)
			return 0;
	}
	if (search->place_count == MAX_PROBE_SITES)
		return error_set(search->error, E2BIG,
				 _("the probes fire in more than %d places; narrow the patterns"),
				 MAX_PROBE_SITES);
	*ARENA_PUSH(search->arena, search->places, search->place_count) = place;
	*ARENA_PUSH(search->arena, search->sites->items, search->sites->count) = site;
	return 0;
}

/* Opening a device or a pipe has effects of its own. */
static int open_regular(const char *path, struct stat *about, struct error *error)
{
	if (stat(path, about) == 0 && !S_ISREG(about->st_mode))
		return error_set(error, ENOEXEC,
				 _("%s is no regular file; name a program or a shared library"),
				 path);

	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	const int code = errno;
	if (fd < 0)
		return error_set(
			error, code,
			_("cannot read %s: %s; give the path of a program or a shared library"),
			path, strerror(code));
	return fd;
}

/* Of the files that a glob brings, many are no programs, and that is no fault. */
static int search_file(struct search *search, const char *path, bool globbed)
{
	struct stat about = { 0 };
	const int fd = open_regular(path, &about, search->error);

	if (fd < 0)
		return globbed ? 0 : fd;

	const struct usdt_file *file =
		usdt_read(search->arena, arena_strdup(search->arena, path), fd,
			  (struct usdt_filter){ wants, search }, search->error);
	if (!file || !file->site_count) {
		close(fd);
		return file || globbed ? 0 : -ENOEXEC;
	}

	int status = 0;
	*ARENA_PUSH(search->arena, search->sites->fds, search->sites->fd_count) = fd;
	for (size_t i = 0; i < file->site_count && status == 0; i++)
		status = add_site(search, &file->sites[i], &about);
	return status;
}

static int search_files(struct search *search, const char *pattern)
{
	glob_t found;
	int status = 0;

	if (access(pattern, F_OK) == 0 || glob(pattern, 0, NULL, &found) != 0)
		return search_file(search, pattern, false);
	for (size_t i = 0; i < found.gl_pathc && status == 0; i++)
		status = search_file(search, found.gl_pathv[i], found.gl_pathc > 1);
	globfree(&found);
	return status;
}

static int search_pattern(struct search *search, const char *pattern)
{
	const char *end = end_of_file_name(pattern);
	const char *files = arena_printf(search->arena, "%.*s", (int)(end - pattern), pattern);

	search->probe_pattern = end + 1;
	search->matched = search->more_others = false;
	search->others = " ";

	const int status = search_files(search, files);
	if (status < 0 || search->matched)
		return status;
	if (!search->others[1])
		return error_set(
			search->error, ENOENT,
			_("%s has no USDT probes; build it with sys/sdt.h or waketop/probe.h, and keep its notes when stripping"),
			files);
	return error_set(search->error, ENOENT, _("no probe of %s matches '%s'; choose from:%.*s"),
			 files, search->probe_pattern, (int)strlen(search->others) - 1,
			 search->others);
}

static int compare_sites(const void *a, const void *b)
{
	return strcmp((*(const struct usdt_site *const *)a)->name,
		      (*(const struct usdt_site *const *)b)->name);
}

int probe_search(struct arena *arena, const char *const *patterns, size_t count,
		 struct probe_sites *sites, struct error *error)
{
	struct search search = { .arena = arena, .sites = sites, .error = error };
	int status = 0;

	for (size_t i = 0; i < count && status == 0; i++)
		status = search_pattern(&search, patterns[i]);
	if (sites->count)
		qsort(sites->items, sites->count, sizeof(*sites->items), compare_sites);
	return status;
}
