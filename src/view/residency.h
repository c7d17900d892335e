/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums over a selection of CPUs. All live in the arena. */
#ifndef WAKETOP_VIEW_RESIDENCY_H
#define WAKETOP_VIEW_RESIDENCY_H

#include "model/result.h"

struct cpu_selection {
	const struct cpu_result **cpus;
	size_t count;
	double seconds; /* the window */
};

struct cpu_selection select_all_cpus(struct arena *arena, const struct result *result);

/* Shares are of the selected CPUs' whole time. */
struct figure selection_share(const struct cpu_selection *selection, struct figure seconds);
struct figure selection_awake_seconds(const struct cpu_selection *selection);
struct figure selection_awake_share(const struct cpu_selection *selection);
struct figure selection_unknown_share(const struct cpu_selection *selection);
struct figure selection_wakeup_rate(const struct cpu_selection *selection);
/* Each CPU counts by its time awake. */
struct figure selection_busy_hertz(const struct cpu_selection *selection);

struct idle_states {
	struct idle_result *items;
	size_t count;
};

/* Summed by name, shallowest first: CPUs of different types need not number them alike. */
struct idle_states selection_idle_states(struct arena *arena,
					 const struct cpu_selection *selection);

struct frequencies {
	struct frequency_result *items;
	size_t count;
	bool estimated;
};

/* Summed by frequency, ascending. */
struct frequencies selection_frequencies(struct arena *arena,
					 const struct cpu_selection *selection);

#endif
