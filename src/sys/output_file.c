/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"

#define FOR_WRITING (O_WRONLY | O_CLOEXEC | O_NOCTTY)

/* Anyone can plant a link in a shared directory, to have root overwrite what it points to. */
static bool is_trusted_link(const char *path)
{
	char *copy = xstrdup(path);
	struct stat link;
	struct stat folder;
	const bool trusted =
		lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
		stat(dirname(copy), &folder) == 0 &&
		(link.st_uid == 0 || link.st_uid == geteuid() || link.st_uid == folder.st_uid);

	free(copy);
	return trusted;
}

int output_file_open(const char *path, mode_t mode, bool *created)
{
	int fd = open(path, FOR_WRITING | O_CREAT | O_EXCL, mode);

	*created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, FOR_WRITING | (is_trusted_link(path) ? O_CREAT : O_NOFOLLOW), mode);
	if (fd < 0)
		return -errno;
	return fd;
}
