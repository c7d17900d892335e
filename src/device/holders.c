/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "device/holders.h"

#include <string.h>

#include "device/limits.h"
#include "device/nodes.h"
#include "util/text.h"

/* A desktop holds every mixer and input node for good, and the devices sleep all the same. */
static bool keeps_awake(const char *node)
{
	static const char *const prefixes[] = { "/dev/snd/pcm", "/dev/dri/",   "/dev/nvidia",
						"/dev/video",	"/dev/hidraw", "/dev/bus/usb/",
						"/dev/ttyUSB",	"/dev/ttyACM", CPU_LATENCY_NODE };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		if (text_starts_with(node, prefixes[i]))
			return true;
	}
	return false;
}

static void add_holder(struct arena *arena, struct device_holder **holders, size_t *count,
		       const struct open_file *file)
{
	const struct device_holder holder = { .pid = file->pid,
					      .name = file->process,
					      .node = file->node,
					      .keeps_awake = keeps_awake(file->node) };
	struct device_holder *last = *count ? &(*holders)[*count - 1] : NULL;

	if (!last || last->pid != file->pid)
		*ARENA_PUSH(arena, *holders, *count) = holder;
	else if (holder.keeps_awake && !last->keeps_awake)
		*last = holder;
}

void attach_holders(struct sysroot *root, struct inventory *inventory, struct open_file_list files,
		    struct result *result)
{
	struct cpu_limits *limits = &result->limits;

	for (size_t i = 0; i < files.count; i++) {
		const struct open_file *file = &files.items[i];

		if (strcmp(file->node, CPU_LATENCY_NODE) == 0) {
			add_holder(result->arena, &limits->latency_holders,
				   &limits->latency_holder_count, file);
			continue;
		}
		for (const struct device_index *entry =
			     devices_of_node(root, inventory, file->node);
		     entry; entry = entry->next_here) {
			struct device_result *device = entry->device->result;

			if (device)
				add_holder(result->arena, &device->holders, &device->holder_count,
					   file);
		}
	}
}
