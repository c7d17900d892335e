/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file that the user named for output, in a directory that others may share. */
#ifndef WAKETOP_SYS_OUTPUT_FILE_H
#define WAKETOP_SYS_OUTPUT_FILE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Opens it for writing without emptying it, or creates it with `mode`. Returns a descriptor or a
 * negative errno value: ELOOP for a symbolic link that another user may have planted. It waits for
 * a FIFO's reader, or until a signal says to stop: then it is ECANCELED.
 */
int output_file_open(const char *path, mode_t mode, bool *created);

/* Writes all. Returns 0 or a negative errno value: ECANCELED if told to stop while nobody reads. */
int output_file_write(int fd, const void *bytes, size_t size);

/* Whether both paths name one plain file, even one that is yet to be made. */
bool output_file_is_same(const char *first, const char *second);

#endif
