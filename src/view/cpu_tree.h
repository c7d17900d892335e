/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tree of packages, cores and CPUs, and its rows in a table. All live in the arena. */
#ifndef WAKETOP_VIEW_CPU_TREE_H
#define WAKETOP_VIEW_CPU_TREE_H

#include "util/i18n.h"
#include "view/residency.h"
#include "view/table.h"

struct tree_node {
	const char *id; /* "package:0", "core:3", "cpu:7" */
	const char *title;
	const char *type; /* of its CPUs, or NULL */
	unsigned depth;
	const struct domain_result *domain; /* NULL for a CPU that shares its core */
	bool is_cpu;
	struct cpu_selection selection;
};

struct cpu_tree {
	struct tree_node *nodes;
	size_t count;
};

/* Depth first. A core with one CPU is a single node. */
struct cpu_tree build_cpu_tree(struct arena *arena, const struct result *result);

/* The node whose id follows `prefix` in `row_id`, or NULL. */
const struct tree_node *find_tree_node(struct arena *arena, const struct result *result,
				       const char *prefix, const char *row_id);

/* Every table of the tree starts with these. */
enum {
	NODE_PLACE,
	NODE_TYPE,
	NODE_COLUMN_COUNT,
};

/* clang-format off */
#define NODE_COLUMNS                                                                               \
	[NODE_PLACE] = { "place", N_("CPU"), N_("A package, a core or a CPU."), UNIT_TEXT,         \
			 COLUMN_ESSENTIAL, false },                                                \
	[NODE_TYPE] = { "type", N_("Type"), N_("The kind of core, where the machine has several."), \
			UNIT_TEXT, COLUMN_USEFUL, false }
/* clang-format on */

/* Fills those columns. With the same `prefix`, find_tree_node() leads back from the row. */
struct row *add_node_row(struct table *table, const char *prefix, const struct tree_node *node);

#endif
