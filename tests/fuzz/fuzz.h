/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. */
#ifndef WAKETOP_TESTS_FUZZ_FUZZ_H
#define WAKETOP_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in memory, which /proc/self/fd names. The caller closes it. */
static inline int memory_file(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", MFD_CLOEXEC);

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	return fd;
}

#endif
