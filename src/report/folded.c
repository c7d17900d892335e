/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folded stacks, as flame graph tools read them: frames from the outermost, then a count. */
#include <inttypes.h>

#include "report/formats.h"
#include "util/text.h"
#include "view/stacks_tree.h"

struct path {
	const struct path *outer;
	const char *name;
	bool in_kernel;
};

/* NOLINTNEXTLINE(misc-no-recursion): the tree's depth is bounded */
static void write_path(FILE *out, const struct path *path)
{
	if (path->outer) {
		write_path(out, path->outer);
		fputc(';', out);
	}
	for (const char *at = path->name[0] ? path->name : "?"; *at; at++)
		fputc(*at == ';' ? ':' : *at, out);
	if (path->in_kernel)
		fputs("_[k]", out);
}

/* NOLINTNEXTLINE(misc-no-recursion): likewise */
static void write_children(FILE *out, struct arena *arena, const struct stack_node *node,
			   const struct path *outer)
{
	for (size_t i = 0; i < node->child_count; i++) {
		const struct stack_node *child = node->children[i];
		const struct path path = { outer, text_printable(arena, child->name),
					   child->kind == NODE_KERNEL };

		if (child->own_count) {
			write_path(out, &path);
			fprintf(out, " %" PRIu64 "\n", child->own_count);
		}
		write_children(out, arena, child, &path);
	}
}

void render_folded(FILE *out, const struct view *view)
{
	write_children(out, view->arena, stack_tree(view, STACK_SLEEP), NULL);
}

void render_folded_cpu(FILE *out, const struct view *view)
{
	write_children(out, view->arena, stack_tree(view, STACK_CPU), NULL);
}
