/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps open the sysfs files of this machine that are read again and again: opening one costs
 * several times as much as reading it. Only sysroot.c includes this.
 */
#ifndef WAKETOP_SYS_KEPT_FILES_H
#define WAKETOP_SYS_KEPT_FILES_H

#include <sys/types.h>

/* Zeroed, it keeps none. */
struct kept_files {
	struct kept_file *by_path;
	size_t open_count;
};

/* As files_read(). */
ssize_t kept_files_read(struct kept_files *files, const char *path, char *bytes, size_t size);
void kept_files_close(struct kept_files *files);

#endif
