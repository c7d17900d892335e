/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A made-up sysfs tree with a device monitor on it, for the tests of src/device. */
#ifndef WAKETOP_TESTS_UNIT_DEVICE_BENCH_H
#define WAKETOP_TESTS_UNIT_DEVICE_BENCH_H

#include "device/monitor.h"
#include "support/scratch.h"
#include "support/unit.h"

#define PCI_ROOT "pci0000:00/"

struct bench {
	struct scratch *scratch;
	struct device_monitor *monitor;
	struct result *result; /* the last window's */
	uint64_t now;
	int watch; /* inotify */
};

/* These hand each test a bench, and take it away. */
int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, bench_set_up, bench_tear_down)

/* Writes files below /sys/devices/LOCATION, given as "name=value;name=value". */
void put_files(struct bench *bench, const char *location, const char *files);
/* Likewise, and links to it from /sys/DIRECTORY. */
void put_device(struct bench *bench, const char *directory, const char *location,
		const char *files);
/* A class device, whose "device" link leads to the parent two levels up. */
void put_class_device(struct bench *bench, const char *class, const char *location,
		      const char *files);
void put_driver(struct bench *bench, const char *location, const char *driver);
void put_runtime_pm(struct bench *bench, const char *location, const char *status,
		    const char *control, int awake_ms, int asleep_ms);
/* A character device, such as "226:128". */
void put_node(struct bench *bench, const char *number, const char *location);
void open_node(struct bench *bench, int pid, const char *name, int fd, const char *node);

void begin(struct bench *bench);
/* Ends a window. `ran` lists the processes that ran in it, and ends with 0; it may be NULL. */
void finish(struct bench *bench, double seconds, const int *ran);
/* NULL if the last window has none. */
const struct device_result *find(const struct bench *bench, const char *id);
const struct device_result *get(const struct bench *bench, const char *id);

/* Counts, from now on, each opening of a path in the tree. The count starts again when taken. */
void watch_opens(struct bench *bench, const char *path);
size_t take_opens(struct bench *bench);

#define assert_measured(figure, expected)                          \
	do {                                                       \
		assert_int_equal((figure).state, FIGURE_MEASURED); \
		assert_near((figure).value, expected, 1e-6);       \
	} while (0)
#define assert_estimated(figure, expected)                          \
	do {                                                        \
		assert_int_equal((figure).state, FIGURE_ESTIMATED); \
		assert_near((figure).value, expected, 1e-6);        \
	} while (0)
#define assert_absent(figure) assert_false(figure_present(figure))

#endif
