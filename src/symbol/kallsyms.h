/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for the running kernel's functions. */
#ifndef WAKETOP_SYMBOL_KALLSYMS_H
#define WAKETOP_SYMBOL_KALLSYMS_H

#include "sys/sysroot.h"

struct kallsyms;

/* `path` is /proc/kallsyms or a copy. It is borrowed, and read when the first name is wanted. */
struct kallsyms *kallsyms_new(const char *path);
void kallsyms_free(struct kallsyms *symbols);

/* The function that starts at `address`, or NULL. The name is valid until the next call. */
const char *kallsyms_find(struct kallsyms *symbols, uint64_t address);

#endif
