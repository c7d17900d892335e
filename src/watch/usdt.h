/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The USDT probes of an ELF file: sys/sdt.h's notes, and the fields that waketop/probe.h adds. */
#ifndef WAKETOP_WATCH_USDT_H
#define WAKETOP_WATCH_USDT_H

#include <stddef.h>

#include "util/arena.h"
#include "util/error.h"
#include "watch/usdt_operand.h"

#define USDT_MAX_ARGUMENTS 12

enum argument_style {
	ARGUMENT_UNDECLARED,
	ARGUMENT_NUMBER,
	ARGUMENT_HEX,
	ARGUMENT_STRING,
};

struct usdt_argument {
	const char *name; /* NULL if undeclared */
	enum argument_style style;
	struct operand operand;
};

struct usdt_segment {
	uint64_t address;
	uint64_t offset;
	uint64_t size; /* in the file */
	uint32_t flags;
};

struct usdt_file {
	const char *path;
	int fd; /* the caller's */
	unsigned machine;
	unsigned pointer_size;
	struct usdt_segment *segments;
	size_t segment_count;
	struct usdt_site *sites;
	size_t site_count;
};

/* One place where a probe fires. Inlining gives a probe many. */
struct usdt_site {
	const struct usdt_file *file;
	const char *name; /* raw bytes: PROVIDER:NAME */
	uint64_t address;
	uint64_t offset; /* in the file, as is the next */
	uint64_t semaphore; /* 0 if it has none */
	struct usdt_argument *arguments;
	size_t argument_count;
};

/* Which probes are wanted. */
struct usdt_filter {
	bool (*wants)(void *context, const char *name);
	void *context;
};

/*
 * All lives in the arena, and `path` is borrowed. Each site has been checked to be a no-op in the
 * file's code. NULL if the file is no program for this machine, or is damaged.
 */
struct usdt_file *usdt_read(struct arena *arena, const char *path, int fd,
			    struct usdt_filter filter, struct error *error);

/* As much of a constant at `address` as fits. Returns how many bytes; 0 if it is no constant. */
size_t usdt_read_constant(const struct usdt_file *file, uint64_t address, char *bytes, size_t size);

#endif
