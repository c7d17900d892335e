/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counters by name, from libpfm4. The library is loaded only here: it is megabytes of tables. */
#ifndef WAKETOP_PERF_PFM_H
#define WAKETOP_PERF_PFM_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "util/arena.h"
#include "util/error.h"

struct pfm;

struct pfm *pfm_open(struct error *error);
void pfm_close(struct pfm *pfm);

/*
 * Fills in what `attributes` count, from EVENT[:UMASK...] in any letter case. Returns the name as
 * it is properly spelled, in `arena`; or NULL and an error that lists what would have been right.
 */
const char *pfm_encode(struct pfm *pfm, struct arena *arena, const char *name,
		       struct perf_event_attr *attributes, struct error *error);

struct counter_entry {
	const char *pmu;
	const char *event;
	const char *mask; /* NULL for the event itself, which comes before its masks */
	const char *description;
	bool has_config; /* an event that needs a mask has none */
	unsigned long long config;
};

struct counter_list {
	struct counter_entry *entries;
	size_t count;
};

/* Those of this machine's PMUs. The list is in `arena`, and borrows from `pfm`. */
struct counter_list pfm_list(struct pfm *pfm, struct arena *arena);

#endif
