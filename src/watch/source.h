/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the sources of tracepoints and of probes share. */
#ifndef WAKETOP_WATCH_SOURCE_H
#define WAKETOP_WATCH_SOURCE_H

#include <stddef.h>

#include "sys/cpuset.h"

/* How large each CPU's ring of hits should be. */
size_t source_ring_bytes(const struct cpuset *online);

/*
 * The last close of a perf event waits for RCU. With more than `most_in_place` of them, a child
 * makes those closes, `seconds` later. It may sort `fds`.
 */
void source_close_events(int *fds, size_t count, size_t most_in_place, unsigned seconds);

#endif
