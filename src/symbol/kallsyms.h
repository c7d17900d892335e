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

/* Its strings are the table's. */
struct kernel_symbol {
	const char *name;
	const char *module; /* in brackets; NULL for the kernel itself */
};

/* A table of every function, read at once, for the two calls below. */
struct kallsyms *kallsyms_read_whole(const char *path);
/* The function that holds `address`; false if there is none. */
bool kallsyms_locate(const struct kallsyms *symbols, uint64_t address,
		     struct kernel_symbol *symbol);
/* 0 if there is no such function. */
uint64_t kallsyms_address_of(const struct kallsyms *symbols, const char *name);

#endif
