/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "view/stacks.h"

#include <stdlib.h>

#include "util/hash.h"
#include "view/stacks_gist.h"

struct slot {
	struct slot_key {
		size_t group;
		const struct call_stack *stack;
	} key;
	uint64_t count;
	UT_hash_handle hh;
};

/* The sort is stable, so ties stay in the result's order. */
static int compare_slots(const struct slot *a, const struct slot *b)
{
	return a->key.group != b->key.group ? COMPARE(a->key.group, b->key.group)
					    : COMPARE(b->count, a->count);
}

static struct group_stacks merge_counts(struct arena *arena, const struct stack_result *stacks,
					const struct groups *groups, enum stack_role role,
					size_t group)
{
	struct slot *slots = NULL;

	for (size_t i = 0; i < stacks->count; i++) {
		const struct stack_count *count = &stacks->counts[i];
		const struct slot_key key = { groups->of_consumer[count->consumer], count->stack };
		struct slot *slot;

		if (count->role != role || (group != EVERY_GROUP && key.group != group))
			continue;
		HASH_FIND(hh, slots, &key, sizeof(key), slot);
		if (!slot) {
			slot = ARENA_NEW(arena, struct slot, 1);
			slot->key = key;
			HASH_ADD(hh, slots, key, sizeof(key), slot);
		}
		slot->count += count->count;
	}
	HASH_SORT(slots, compare_slots);

	struct group_stacks all = { ARENA_NEW(arena, struct group_stack, HASH_COUNT(slots) + 1),
				    0 };
	for (const struct slot *slot = slots; slot; slot = slot->hh.next)
		all.items[all.count++] =
			(struct group_stack){ slot->key.group, slot->key.stack, slot->count };
	HASH_CLEAR(hh, slots);
	return all;
}

struct group_stacks group_stacks(const struct view *view, const struct groups *groups,
				 enum stack_role role)
{
	return merge_counts(view->arena, &view->result->stacks, groups, role, EVERY_GROUP);
}

static size_t count_before(struct group_stacks all, size_t group)
{
	size_t low = 0;

	for (size_t high = all.count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (all.items[middle].group < group)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct group_stacks stacks_of_group(struct group_stacks all, size_t group)
{
	const size_t first = count_before(all, group);

	return (struct group_stacks){ all.items + first, count_before(all, group + 1) - first };
}

const char *stack_frame_source(struct arena *arena, const struct stack_frame *frame)
{
	return frame->file ? arena_printf(arena, "%s:%u", frame->file, frame->line) : NULL;
}

const char *commonest_sleep(struct arena *arena, const struct result *result,
			    const struct groups *groups, size_t group)
{
	const struct group_stacks stacks =
		merge_counts(arena, &result->stacks, groups, STACK_SLEEP, group);
	const struct stack_frame *site =
		stacks.count ? stack_gist(arena, stacks.items[0].stack, STACK_SLEEP).site : NULL;

	if (site && site->file)
		return arena_printf(arena, "%s (%s:%u)", site->function, basename(site->file),
				    site->line);
	return site ? site->function : NULL;
}
