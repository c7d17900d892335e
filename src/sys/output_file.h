/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opening a file that the user named for output, in a directory that others may share. */
#ifndef WAKETOP_SYS_OUTPUT_FILE_H
#define WAKETOP_SYS_OUTPUT_FILE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Opens it for writing without emptying it, or creates it with `mode`. Returns a descriptor or a
 * negative errno value: ELOOP for a symbolic link that another user may have planted.
 */
int output_file_open(const char *path, mode_t mode, bool *created);

#endif
