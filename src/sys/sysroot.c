/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/sysroot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/i18n.h"

struct sysroot {
	int tree; /* a captured tree's directory, or -1 */
};

#define FORMAT_PATH(path, format)                                  \
	do {                                                       \
		va_list arguments_;                                \
		va_start(arguments_, format);                      \
		vsnprintf(path, sizeof(path), format, arguments_); \
		va_end(arguments_);                                \
	} while (0)

static int open_path(const struct sysroot *root, const char *path, int flags)
{
	/* A captured tree is someone else's: its links may not lead out of it. */
	const struct open_how how = { .flags = flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	const int fd = root->tree < 0
			       ? open(path, flags | O_CLOEXEC)
			       : (int)syscall(SYS_openat2, root->tree, path, &how, sizeof(how));

	return fd < 0 ? -errno : fd;
}

struct sysroot *sysroot_open(const char *directory, struct error *error)
{
	struct sysroot *root = xcalloc(1, sizeof(*root));

	root->tree = -1;
	if (!directory)
		return root;

	root->tree = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const int sys = root->tree < 0 ? -errno : open_path(root, "/sys", O_PATH | O_DIRECTORY);
	if (sys >= 0) {
		close(sys);
		return root;
	}
	error_set(
		error, -sys,
		_("cannot read %s/sys: %s; name the directory that holds the captured sys/ and proc/"),
		directory, strerror(-sys));
	sysroot_close(root);
	return NULL;
}

void sysroot_close(struct sysroot *root)
{
	if (root && root->tree >= 0)
		close(root->tree);
	free(root);
}

bool sysroot_is_live(const struct sysroot *root)
{
	return root->tree < 0;
}

/* Stops short of `size` only at the end of the file. */
static ssize_t read_fully(int fd, char *bytes, size_t size)
{
	size_t length = 0;

	while (length < size) {
		const ssize_t got = read(fd, bytes + length, size - length);

		if (got < 0)
			return -errno;
		if (got == 0)
			break;
		length += (size_t)got;
	}
	return (ssize_t)length;
}

static int end_text(char *text, size_t length)
{
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return (int)length;
}

static int read_path(const struct sysroot *root, const char *path, char *text, size_t size)
{
	const int fd = open_path(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);

	text[0] = '\0';
	if (fd < 0)
		return fd;
	const ssize_t length = read_fully(fd, text, size - 1);
	close(fd);
	return length < 0 ? (int)length : end_text(text, (size_t)length);
}

int sysroot_read(struct sysroot *root, char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return read_path(root, path, text, size);
}

static int read_whole(int fd, char **text)
{
	size_t length = 0;

	for (size_t size = 4096; size <= SYSROOT_MAX_FILE_BYTES; size *= 2) {
		*text = xreallocarray(*text, size + 1, 1);
		const ssize_t got = read_fully(fd, *text + length, size - length);
		if (got < 0)
			return (int)got;
		length += (size_t)got;
		if (length < size)
			return end_text(*text, length);
	}
	return -EFBIG;
}

char *sysroot_text(struct sysroot *root, struct arena *arena, const char *format, ...)
{
	char path[PATH_MAX];
	char *whole = NULL;

	FORMAT_PATH(path, format);
	const int fd = open_path(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	const int status = read_whole(fd, &whole);
	char *text = status < 0 ? NULL : arena_strdup(arena, whole);
	free(whole);
	close(fd);
	errno = status < 0 ? -status : 0;
	return text;
}

static int read_number(const struct sysroot *root, const char *path, bool is_signed,
		       uint64_t *value)
{
	char text[64];
	char *end;
	const int length = read_path(root, path, text, sizeof(text));

	if (length < 0)
		return length;
	if (!is_signed && strchr(text, '-'))
		return -ERANGE;

	const int base = strncmp(text, "0x", 2) == 0 ? 16 : 10;
	errno = 0;
	const uint64_t number =
		is_signed ? (uint64_t)strtoll(text, &end, base) : strtoull(text, &end, base);
	if (errno || end == text)
		return -EINVAL;
	*value = number;
	return 0;
}

int sysroot_u64(struct sysroot *root, uint64_t *value, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return read_number(root, path, false, value);
}

int sysroot_i64(struct sysroot *root, int64_t *value, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return read_number(root, path, true, (uint64_t *)value);
}

bool sysroot_exists(struct sysroot *root, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	const int fd = open_path(root, path, O_PATH);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

char *sysroot_link(struct sysroot *root, struct arena *arena, const char *format, ...)
{
	char path[PATH_MAX];
	char target[PATH_MAX];

	FORMAT_PATH(path, format);
	const int fd = open_path(root, path, O_PATH | O_NOFOLLOW);
	if (fd < 0)
		return NULL;
	const ssize_t length = readlinkat(fd, "", target, sizeof(target) - 1);
	close(fd);
	if (length < 0)
		return NULL;
	target[length] = '\0';
	return arena_strdup(arena, target);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct name_list sysroot_list(struct sysroot *root, struct arena *arena, const char *format, ...)
{
	struct name_list list = { 0 };
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	const int fd = open_path(root, path, O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		return list;
	DIR *directory = fdopendir(fd);
	if (!directory) {
		close(fd);
		return list;
	}
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			*ARENA_PUSH(arena, list.names, list.count) =
				arena_strdup(arena, entry->d_name);
	}
	closedir(directory);
	if (list.count > 1)
		qsort(list.names, list.count, sizeof(*list.names), compare_names);
	return list;
}

int sysroot_write(struct sysroot *root, const char *text, const char *format, ...)
{
	char path[PATH_MAX];

	if (!sysroot_is_live(root))
		return -EROFS;
	FORMAT_PATH(path, format);
	const int fd = open_path(root, path, O_WRONLY | O_TRUNC);
	if (fd < 0)
		return fd;
	const int status = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return status;
}

int sysroot_ask(struct sysroot *root, sysroot_query *query, void *context, char *text, size_t size,
		const char *name_format, ...)
{
	char name[NAME_MAX];

	text[0] = '\0';
	if (sysroot_is_live(root))
		return query(context, text, size);
	FORMAT_PATH(name, name_format);
	const int length = sysroot_read(root, text, size, "/readings/%s", name);
	return length < 0 ? length : 0;
}
