/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stacks merged from the outermost frame inwards, as a flame graph has them. */
#ifndef WAKETOP_VIEW_STACKS_TREE_H
#define WAKETOP_VIEW_STACKS_TREE_H

#include "view/stacks.h"

enum stack_node_kind {
	NODE_CONSUMER,
	NODE_USER,
	NODE_KERNEL,
	NODE_UNKNOWN, /* stands for frames that were not had */
};

struct stack_node {
	enum stack_node_kind kind;
	const char *name; /* raw bytes */
	const char *source; /* FILE:LINE in its commonest stack, or NULL */
	uint64_t count; /* with its children's */
	uint64_t own_count;
	struct stack_node **children; /* the largest first */
	size_t child_count;
};

/* The root, whose children are the consumers. It lives in the view's arena. */
const struct stack_node *stack_tree(const struct view *view, enum stack_role role);

#endif
