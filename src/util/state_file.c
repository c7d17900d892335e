/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "util/state_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

int state_file_lock(const char *directory, const char *name, int how)
{
	if (mkdir(directory, 0755) < 0 && errno != EEXIST)
		return -errno;

	char *path = xasprintf("%s/%s", directory, name);
	const int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	const int status = fd < 0 || TEMP_FAILURE_RETRY(flock(fd, how)) < 0 ? -errno : fd;

	free(path);
	if (status < 0 && fd >= 0)
		close(fd);
	return status;
}

static int write_durably(int directory, const char *name, const char *text, mode_t mode)
{
	unlinkat(directory, name, 0);
	const int fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		return -errno;

	const int status = dprintf(fd, "%s\n", text) < 0 || fsync(fd) < 0 ? -errno : 0;
	close(fd);
	return status;
}

static int replace(int directory, const char *name, const char *text, mode_t mode)
{
	if (!text)
		return unlinkat(directory, name, 0) < 0 && errno != ENOENT ? -errno : 0;

	char *draft = xasprintf("%s.new", name);
	int status = write_durably(directory, draft, text, mode);

	if (status == 0 && renameat(directory, draft, directory, name) < 0)
		status = -errno;
	if (status < 0)
		unlinkat(directory, draft, 0);
	free(draft);
	return status;
}

int state_file_replace(const char *directory, const char *name, const char *text, mode_t mode)
{
	const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return -errno;

	int status = replace(fd, name, text, mode);
	if (status == 0 && fsync(fd) < 0)
		status = -errno;
	close(fd);
	return status;
}
