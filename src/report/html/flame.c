/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Flame graphs, hanging from their consumers. page.js zooms them. */
#include <inttypes.h>

#include "report/html/html.h"
#include "util/i18n.h"
#include "util/text.h"
#include "view/stacks_tree.h"

#define ROW_HEIGHT 19
/* Narrower frames are left out, which bounds the page. */
#define LEAST_SHARE 0.001
#define MAX_ROWS 96

struct flame {
	FILE *out;
	struct arena *arena;
	double total;
};

static bool is_drawn(const struct flame *flame, const struct stack_node *node, unsigned row)
{
	return row < MAX_ROWS && (double)node->count >= LEAST_SHARE * flame->total;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_ROWS deep */
static unsigned count_rows(const struct flame *flame, const struct stack_node *node, unsigned row)
{
	unsigned rows = row;

	for (size_t i = 0; i < node->child_count && is_drawn(flame, node->children[i], row); i++) {
		const unsigned below = count_rows(flame, node->children[i], row + 1);

		rows = below > rows ? below : rows;
	}
	return rows;
}

/* Each frame is a viewport, which cuts its label to fit at any width of the page. */
static void write_frame(const struct flame *flame, const struct stack_node *node, uint64_t before,
			unsigned row)
{
	static const char *const classes[] = { [NODE_CONSUMER] = "owner",
					       [NODE_USER] = "user",
					       [NODE_KERNEL] = "kernel",
					       [NODE_UNKNOWN] = "unseen" };
	const char *name = text_printable(flame->arena, node->name);
	const double percent = 100 * (double)node->count / flame->total;

	fprintf(flame->out,
		"<svg class=\"%s\" x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\">",
		classes[node->kind], 100 * (double)before / flame->total, row * ROW_HEIGHT, percent,
		ROW_HEIGHT);
	html_wrap(flame->out, "<title>", name, "\n");
	if (node->source)
		html_wrap(flame->out, "", text_printable(flame->arena, node->source), "\n");
	fprintf(flame->out, "%" PRIu64 " (%.1f%%)</title><rect width=\"100%%\" height=\"100%%\"/>",
		node->count, percent);
	html_wrap(flame->out, "<text x=\"5\" y=\"13.5\">", name, "</text></svg>\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): likewise */
static void write_children(const struct flame *flame, const struct stack_node *node,
			   uint64_t before, unsigned row)
{
	for (size_t i = 0; i < node->child_count && is_drawn(flame, node->children[i], row); i++) {
		write_frame(flame, node->children[i], before, row);
		write_children(flame, node->children[i], before, row + 1);
		before += node->children[i]->count;
	}
}

static void write_flame(FILE *out, const struct view *view, enum stack_role role, const char *key,
			const char *title)
{
	const struct stack_node *root = stack_tree(view, role);
	const struct flame flame = { out, view->arena, (double)root->count };

	if (!root->count)
		return;
	html_open_card(
		out, key, title,
		_("Each function is under its caller, and the kernel's are blue. Point at one for its line and count; click to zoom in, and again to zoom out."));
	fprintf(out,
		"<div class=\"scroll\"><svg class=\"flame\" width=\"100%%\" height=\"%u\" role=\"img\"",
		count_rows(&flame, root, 0) * ROW_HEIGHT);
	html_wrap(out, " aria-label=\"", title, "\">\n");
	write_children(&flame, root, 0, 0);
	fputs("</svg></div>\n", out);
	html_close_card(out);
}

void html_wakeup_flame(FILE *out, const struct view *view)
{
	write_flame(out, view, STACK_SLEEP, "wakeup_flame", _("Flame graph of wakeups"));
}

void html_cpu_flame(FILE *out, const struct view *view)
{
	write_flame(out, view, STACK_CPU, "cpu_flame", _("Flame graph of CPU time"));
}
