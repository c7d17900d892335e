/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/managers.h"

#include <string.h>

#include "sys/tasks.h"
#include "util/text.h"

unsigned managers_find(struct sysroot *root)
{
	struct arena *arena = arena_new();
	const struct id_list processes = list_processes(root, arena);
	/* TLP is no daemon, but leaves its state behind when it has run. */
	unsigned managers = sysroot_exists(root, "/run/tlp") ? MANAGER_TLP : 0;

	for (size_t i = 0; i < processes.count; i++) {
		char name[32];

		sysroot_read(root, name, sizeof(name), "/proc/%d/comm", processes.ids[i]);
		if (strcmp(name, "tuned") == 0)
			managers |= MANAGER_TUNED;
		else if (strcmp(name, "power-profiles-") == 0)
			managers |= MANAGER_PPD;
	}
	arena_free(arena);
	return managers;
}

const char *managers_name(struct arena *arena, unsigned managers)
{
	static const char *const names[] = { "TLP", "TuneD", "power-profiles-daemon" };
	const char *list = NULL;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (managers & (1U << i))
			list = text_join(arena, list, ", ", names[i]);
	}
	return list;
}
