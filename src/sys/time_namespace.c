/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/time_namespace.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "util/macros.h"

/* The offsets in /proc are the children's. Older kernels do not move a task there at its exec. */
static bool shares_clock_with_children(struct sysroot *root)
{
	struct arena *scratch = arena_new();
	const char *own = sysroot_link(root, scratch, "/proc/self/ns/time");
	const char *theirs = sysroot_link(root, scratch, "/proc/self/ns/time_for_children");
	const bool same = own && theirs && strcmp(own, theirs) == 0;

	arena_free(scratch);
	return same;
}

uint64_t time_namespace_shift(struct sysroot *root)
{
	char text[128];
	int64_t seconds;
	uint64_t ns;

	sysroot_read(root, text, sizeof(text), "/proc/self/timens_offsets");
	if (sscanf(text, "monotonic %" SCNd64 " %" SCNu64, &seconds, &ns) != 2 ||
	    !shares_clock_with_children(root))
		return 0;
	return (uint64_t)seconds * NS_PER_SECOND + ns;
}
