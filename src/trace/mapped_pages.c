/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/mapped_pages.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct mapping {
	char *start;
	char *end;
	char device[16];
	char inode[24];
};

/* The next that is read-only and of a file. */
static bool read_mapping(FILE *maps, struct mapping *mapping)
{
	char modes[8];

	while (fscanf(maps, "%p-%p %7s %*s %15s %23s%*[^\n]", (void **)&mapping->start,
		      (void **)&mapping->end, modes, mapping->device, mapping->inode) == 5) {
		if (strcmp(modes, "r--p") == 0 && strcmp(mapping->inode, "0") != 0)
			return true;
	}
	return false;
}

void release_mapped_pages(const void *address)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	struct mapping wanted;
	bool found = false;

	if (!maps)
		return;
	while (!found && read_mapping(maps, &wanted))
		found = (const char *)address >= wanted.start && (const char *)address < wanted.end;
	rewind(maps);
	for (struct mapping other; found && read_mapping(maps, &other);) {
		if (strcmp(other.device, wanted.device) == 0 &&
		    strcmp(other.inode, wanted.inode) == 0)
			madvise(other.start, (size_t)(other.end - other.start), MADV_DONTNEED);
	}
	fclose(maps);
}
