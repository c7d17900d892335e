/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "unit/device_bench.h"

#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "util/alloc.h"

int bench_set_up(void **state)
{
	struct bench *bench = xcalloc(1, sizeof(*bench));

	bench->scratch = scratch_new();
	bench->now = 1000 * NS_PER_SECOND;
	bench->watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	*state = bench;
	return bench->watch < 0;
}

int bench_tear_down(void **state)
{
	struct bench *bench = *state;

	close(bench->watch);
	result_free(bench->result);
	device_monitor_free(bench->monitor);
	scratch_free(bench->scratch);
	free(bench);
	return 0;
}

void put_files(struct bench *bench, const char *location, const char *files)
{
	char *rest = arena_strdup(bench->scratch->arena, files);

	for (char *value; (value = strsep(&rest, ";"));) {
		const char *name = strsep(&value, "=");

		scratch_write(bench->scratch, value ? value : "", "/sys/devices/%s/%s", location,
			      name);
	}
}

static void link_to(struct bench *bench, const char *location, const char *path)
{
	scratch_link(bench->scratch,
		     arena_printf(bench->scratch->arena, "/sys/devices/%s", location), path);
}

void put_device(struct bench *bench, const char *directory, const char *location, const char *files)
{
	put_files(bench, location, files);
	link_to(bench, location,
		arena_printf(bench->scratch->arena, "/sys/%s/%s", directory, basename(location)));
}

void put_class_device(struct bench *bench, const char *class, const char *location,
		      const char *files)
{
	struct arena *arena = bench->scratch->arena;

	put_device(bench,
		   strcmp(class, "block") == 0 ? class : arena_printf(arena, "class/%s", class),
		   location, files);
	scratch_link(bench->scratch, "../..",
		     arena_printf(arena, "/sys/devices/%s/device", location));
}

void put_driver(struct bench *bench, const char *location, const char *driver)
{
	struct arena *arena = bench->scratch->arena;

	scratch_link(bench->scratch, arena_printf(arena, "/sys/bus/any/drivers/%s", driver),
		     arena_printf(arena, "/sys/devices/%s/driver", location));
}

void put_runtime_pm(struct bench *bench, const char *location, const char *status,
		    const char *control, int awake_ms, int asleep_ms)
{
	put_files(bench, location,
		  arena_printf(bench->scratch->arena,
			       "power/runtime_status=%s;power/control=%s;"
			       "power/runtime_active_time=%d;power/runtime_suspended_time=%d",
			       status, control, awake_ms, asleep_ms));
}

void put_node(struct bench *bench, const char *number, const char *location)
{
	link_to(bench, location, arena_printf(bench->scratch->arena, "/sys/dev/char/%s", number));
}

void open_node(struct bench *bench, int pid, const char *name, int fd, const char *node)
{
	scratch_write(bench->scratch, name, "/proc/%d/comm", pid);
	scratch_link(bench->scratch, node,
		     arena_printf(bench->scratch->arena, "/proc/%d/fd/%d", pid, fd));
}

void begin(struct bench *bench)
{
	bench->monitor = device_monitor_new(bench->scratch->root);
	device_monitor_begin(bench->monitor, bench->now);
}

void finish(struct bench *bench, double seconds, const int *ran)
{
	struct result *result = result_new();

	for (; ran && *ran; ran++)
		*ARENA_PUSH(result->arena, result->consumers, result->consumer_count) =
			(struct consumer){ .kind = CONSUMER_PROCESS,
					   .pid = *ran,
					   .cpu_seconds = figure_measured(0.01) };
	bench->now += (uint64_t)(seconds * NS_PER_SECOND);
	device_monitor_finish(bench->monitor, bench->now, result);
	result_free(bench->result);
	bench->result = result;
}

const struct device_result *find(const struct bench *bench, const char *id)
{
	for (size_t i = 0; i < bench->result->device_count; i++) {
		if (strcmp(bench->result->devices[i].id, id) == 0)
			return &bench->result->devices[i];
	}
	return NULL;
}

const struct device_result *get(const struct bench *bench, const char *id)
{
	const struct device_result *device = find(bench, id);

	if (!device) {
		fail_msg("there is no %s", id);
		abort();
	}
	return device;
}

void watch_opens(struct bench *bench, const char *path)
{
	const char *full = arena_printf(bench->scratch->arena, "%s%s", bench->scratch->path, path);

	/* With the closings between them, the kernel does not merge two openings into one. */
	assert_true(inotify_add_watch(bench->watch, full, IN_OPEN | IN_CLOSE) >= 0);
}

size_t take_opens(struct bench *bench)
{
	char events[4096];
	size_t count = 0;

	for (ssize_t length; (length = read(bench->watch, events, sizeof(events))) > 0;) {
		struct inotify_event event;

		for (size_t at = 0; at < (size_t)length; at += sizeof(event) + event.len) {
			memcpy(&event, events + at, sizeof(event));
			count += (event.mask & IN_OPEN) && !event.len;
		}
	}
	return count;
}
