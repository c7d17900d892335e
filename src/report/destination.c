/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "report/write.h"
#include "sys/clock.h"
#include "sys/output_file.h"
#include "util/alloc.h"
#include "util/i18n.h"

#define FILE_MODE 0666

struct destination {
	char *path; /* NULL for standard output or error */
	enum destination_use use;
	int fd; /* held for a pipe, a device, or a stream once begun; else -1 */
	off_t written; /* to a stream's file */
	char *last_path;
	time_t last_second; /* of a series */
	unsigned serial; /* within that second */
};

static int fail(struct error *error, int code, const char *path)
{
	if (code == ECANCELED)
		return error_set(error, code, _("Gave up on the report to '%s': nobody reads it."),
				 path ? path : "-");
	if (!path)
		return error_set(error, code, _("Cannot write the report to standard output: %s."),
				 strerror(code));
	if (code == ELOOP)
		return error_set(
			error, code,
			_("Will not write the report to '%s': it is a symbolic link that another user made, or a loop. Remove it, or name another file."),
			path);
	if (code == ENOSPC || code == EDQUOT)
		return error_set(
			error, code,
			_("Cannot write the report to '%s': %s. Free some space, or name a file on another disk."),
			path, strerror(code));
	return error_set(error, code, _("Cannot write the report to '%s': %s. Name another file."),
			 path, strerror(code));
}

/* Returns a descriptor or a negative errno value. */
static int create_file(const char *path)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);

	if (fd < 0)
		return -errno;
	return fd;
}

static char *series_path(const char *path, time_t second, unsigned serial)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	const char *dot = strrchr(name, '.');
	const char *extension = dot && dot != name ? dot : name + strlen(name);
	struct tm local = { 0 };
	char stamp[64];
	char suffix[16] = "";

	localtime_r(&second, &local);
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);
	if (serial > 1)
		snprintf(suffix, sizeof(suffix), "_%03u", serial);
	return xasprintf("%.*s-%s%s%s", (int)(extension - path), path, stamp, suffix, extension);
}

static int create_next_in_series(struct destination *destination, int64_t started, char **path)
{
	const time_t second = started ? (time_t)started : (time_t)(clock_wall() / NS_PER_SECOND);

	if (second != destination->last_second)
		destination->serial = 0;
	destination->last_second = second;
	for (;;) {
		*path = series_path(destination->path, second, ++destination->serial);
		const int fd = create_file(*path);
		if (fd != -EEXIST)
			return fd;
		free(*path);
	}
}

/* Beside the file, under a name that no collector reads. */
static int create_draft(const struct destination *destination, char **path)
{
	*path = xasprintf("%s.%d.tmp", destination->path, (int)getpid());
	unlink(*path);
	return create_file(*path);
}

/* The file for the next write. The caller frees *path. */
static int open_next(struct destination *destination, int64_t started, char **path, bool *created)
{
	if (destination->use == DESTINATION_ONCE || destination->use == DESTINATION_STREAM) {
		*path = xstrdup(destination->path);
		return output_file_open(*path, FILE_MODE, created);
	}
	const int fd = destination->use == DESTINATION_SWAP
			       ? create_draft(destination, path)
			       : create_next_in_series(destination, started, path);
	*created = fd >= 0;
	return fd;
}

/* Opening /dev/stdout anew would lose the shell's position in a file, and fails on a socket. */
static int find_standard_stream(const char *path)
{
	struct stat named;
	struct stat stream;

	if (strcmp(path, "-") == 0)
		return STDOUT_FILENO;
	if (stat(path, &named) != 0)
		return -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fstat(fd, &stream) == 0 && stream.st_dev == named.st_dev &&
		    stream.st_ino == named.st_ino)
			return fd;
	}
	return -1;
}

static int hold_standard_stream(struct destination *destination, int fd)
{
	destination->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (destination->fd < 0)
		return -errno;
	return (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY ? -EBADF : 0;
}

static void remove_link_target(const char *path)
{
	char *target = realpath(path, NULL);

	if (target)
		unlink(target);
	free(target);
}

/* A plain file is only tried: a workload may yet remove it, or the run may be killed. */
static int try_path(struct destination *destination)
{
	struct stat status;
	const bool existed = stat(destination->path, &status) == 0;
	const bool special = existed && !S_ISREG(status.st_mode);
	bool created;
	char *path;

	if (special || !destination->path[0])
		destination->use = DESTINATION_STREAM;
	const int fd = open_next(destination, 0, &path, &created);
	if (created)
		unlink(path);
	else if (fd >= 0 && !existed)
		remove_link_target(path);
	free(path);
	destination->serial = 0;
	if (fd < 0)
		return fd;
	if (special)
		destination->fd = fd;
	else
		close(fd);
	return 0;
}

struct destination *destination_open(const char *path, enum destination_use use,
				     struct error *error)
{
	struct destination *destination = xcalloc(1, sizeof(*destination));
	const int standard = find_standard_stream(path);

	destination->fd = -1;
	destination->use = standard < 0 ? use : DESTINATION_STREAM;
	destination->path = standard < 0 ? xstrdup(path) : NULL;

	const int status =
		standard < 0 ? try_path(destination) : hold_standard_stream(destination, standard);
	if (status == 0)
		return destination;
	fail(error, -status, destination->path);
	destination_close(destination);
	return NULL;
}

static int write_held(struct destination *destination, const char *bytes, size_t size)
{
	struct stat file;

	if (!destination->path || fstat(destination->fd, &file) != 0 || !S_ISREG(file.st_mode))
		return write_to_stream(destination->fd, bytes, size);

	/* Whoever rotates a long run's file may have emptied it. */
	const off_t offset =
		file.st_size < destination->written ? file.st_size : destination->written;
	const int status = write_to_file(destination->fd, offset, bytes, size);
	if (status == 0 && destination->use == DESTINATION_STREAM)
		destination->written = offset + (off_t)size;
	return status;
}

int destination_write(struct destination *destination, const char *bytes, size_t size,
		      int64_t started, struct error *error)
{
	bool created = false;
	char *path = NULL;

	if (destination->fd < 0)
		destination->fd = open_next(destination, started, &path, &created);
	else
		string_replace(&path, destination->path);

	int status = destination->fd < 0 ? destination->fd : write_held(destination, bytes, size);
	if (destination->fd >= 0 &&
	    (destination->use != DESTINATION_STREAM || (status && created))) {
		if (close(destination->fd) != 0 && status == 0)
			status = -errno;
		destination->fd = -1;
	}
	const bool swaps = destination->use == DESTINATION_SWAP;
	if (status == 0 && swaps && rename(path, destination->path) != 0)
		status = -errno;
	if (status == 0)
		string_replace(&destination->last_path, swaps ? destination->path : path);
	else
		fail(error, -status, swaps ? destination->path : path);
	if (status != 0 && created)
		unlink(path);
	free(path);
	return status;
}

const char *destination_last_path(const struct destination *destination)
{
	return destination->last_path;
}

void destination_close(struct destination *destination)
{
	if (destination->fd >= 0)
		close(destination->fd);
	free(destination->path);
	free(destination->last_path);
	free(destination);
}
