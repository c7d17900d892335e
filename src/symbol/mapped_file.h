/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the very file that a process mapped, even in a container, and even once it is deleted. */
#ifndef WAKETOP_SYMBOL_MAPPED_FILE_H
#define WAKETOP_SYMBOL_MAPPED_FILE_H

#include <sys/stat.h>

#include "symbol/maps.h"

/* A descriptor to read, with `about` filled in; or -1 if the file is gone or has changed since. */
int mapped_file_open(int pid, const struct mapping *mapping, struct stat *about);

/* A descriptor that only names the file's directory, or -1. */
int mapped_file_open_directory(int pid, const struct mapping *mapping);

/* A copy of our own vDSO, which is that of every process of our word size; or -1. */
int mapped_file_open_vdso(void);

#endif
