/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "view/cpu_tree.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static int compare_places(const void *first, const void *second, void *context)
{
	const struct domain_result *cores = context;
	const struct cpu_result *a = *(const struct cpu_result *const *)first;
	const struct cpu_result *b = *(const struct cpu_result *const *)second;
	int order = COMPARE(cores[a->core_index].package_index, cores[b->core_index].package_index);

	if (!order)
		order = COMPARE(a->core_index, b->core_index);
	return order ? order : COMPARE(a->cpu, b->cpu);
}

struct cpu_tree build_cpu_tree(struct arena *arena, const struct result *result)
{
	const struct cpu_selection all = select_all_cpus(arena, result);
	const struct domain_result *last_core = NULL;
	struct cpu_tree tree = { 0 };

	/* Sorted by place, every node's CPUs are one run of the array. */
	qsort_r(all.cpus, all.count, sizeof(*all.cpus), compare_places, result->cores);
	for (size_t i = 0; i < all.count; i++) {
		const struct cpu_result *cpu = all.cpus[i];
		const struct domain_result *core = &result->cores[cpu->core_index];
		const struct domain_result *package = &result->packages[core->package_index];
		const bool shared = core->cpu_count > 1;

		if (i == 0 || core->package_index != last_core->package_index)
			*ARENA_PUSH(arena, tree.nodes, tree.count) = (struct tree_node){
				.id = arena_printf(arena, "package:%d", package->id),
				.title = package->id < 0 ? _("All CPUs")
							 : arena_printf(arena, _("Package %d"),
									package->id),
				.domain = package,
				.selection = { all.cpus + i, package->cpu_count, all.seconds },
			};
		if (core != last_core && shared)
			*ARENA_PUSH(arena, tree.nodes, tree.count) = (struct tree_node){
				.id = arena_printf(arena, "core:%d", cpu->cpu),
				.title = arena_printf(arena, _("Core %d"), core->id),
				.type = cpu->type,
				.depth = 1,
				.domain = core,
				.selection = { all.cpus + i, core->cpu_count, all.seconds },
			};
		*ARENA_PUSH(arena, tree.nodes, tree.count) = (struct tree_node){
			.id = arena_printf(arena, "cpu:%d", cpu->cpu),
			.title = arena_printf(arena, _("CPU %d"), cpu->cpu),
			.type = cpu->type,
			.depth = shared ? 2 : 1,
			.domain = shared ? NULL : core,
			.is_cpu = true,
			.selection = { all.cpus + i, 1, all.seconds },
		};
		last_core = core;
	}
	return tree;
}

const struct tree_node *find_tree_node(struct arena *arena, const struct result *result,
				       const char *prefix, const char *row_id)
{
	if (!text_starts_with(row_id, prefix))
		return NULL;

	const struct cpu_tree tree = build_cpu_tree(arena, result);
	for (size_t i = 0; i < tree.count; i++) {
		const struct tree_node *node = tree.nodes + i;

		if (strcmp(node->id, row_id + strlen(prefix)) == 0)
			return node;
	}
	return NULL;
}

struct row *add_node_row(struct table *table, const char *prefix, const struct tree_node *node)
{
	struct row *row =
		table_add_row(table, arena_printf(table->arena, "%s%s", prefix, node->id));

	row->depth = node->depth;
	row->action = ROW_OPENS_DETAIL;
	table_set_text(table, &row->cells[NODE_PLACE], node->title);
	table_set_text(table, &row->cells[NODE_TYPE], node->type);
	row->cells[NODE_PLACE].tone = node->is_cpu ? TONE_PLAIN : TONE_STRONG;
	return row;
}
