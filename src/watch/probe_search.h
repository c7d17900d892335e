/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the patterns of --probe to the places where those probes fire. */
#ifndef WAKETOP_WATCH_PROBE_SEARCH_H
#define WAKETOP_WATCH_PROBE_SEARCH_H

#include "watch/usdt.h"

#define MAX_PROBE_SITES 4096

struct probe_sites {
	const struct usdt_site **items; /* by name */
	size_t count;
	int *fds; /* of their files; the caller closes them, after a failure too */
	size_t fd_count;
};

/* Whether it has the form FILE:PROVIDER:NAME. */
bool probe_pattern_is_whole(const char *pattern);

/* Each pattern must be whole and give at least one. Returns 0 or a negative errno value. */
int probe_search(struct arena *arena, const char *const *patterns, size_t count,
		 struct probe_sites *sites, struct error *error);

/* If a probe's name is that of a phase's begin, the name of its end; or else NULL. */
const char *probe_phase_end(struct arena *arena, const char *name);

#endif
