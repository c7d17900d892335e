/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fans and thermal zones. Firmware answers for most of them, so they are read seldom. */
#include <fnmatch.h>
#include <string.h>

#include "device/inventory.h"
#include "util/text.h"

#define MONITORS "/sys/class/hwmon"
#define ZONES "/sys/class/thermal"
#define ABSOLUTE_ZERO (-273.15)

static struct figure read_sensor(const struct device *device, struct sysroot *root)
{
	int64_t value;

	return sysroot_i64(root, &value, "%s", device->file) < 0 ? figure_absent()
								 : figure_measured((double)value);
}

static void sample_fan(struct device *device, const struct sampling *sampling,
		       struct device_result *out)
{
	const enum device_state chip = read_runtime_state(sampling->root, device->hardware);

	/* Asking a GPU about its fan would wake it, or put off its sleep. */
	if (chip == DEVICE_STATE_ASLEEP || chip == DEVICE_STATE_AWAKE) {
		out->state = chip;
		return;
	}
	if (slow_reading_is_due(&device->memory.level_due, sampling))
		device->memory.level = read_sensor(device, sampling->root);
	out->rpm = device->memory.level;
	if (figure_present(out->rpm))
		out->state = out->rpm.value > 0 ? DEVICE_STATE_ON : DEVICE_STATE_OFF;
}

/* Old drivers keep their files in the parent device's directory, which `below` then names. */
static void find_fans_of(struct scan *scan, const char *monitor, const char *below)
{
	const char *directory = arena_printf(scan->scratch, MONITORS "/%s%s", monitor, below);
	const struct name_list files = sysroot_list(scan->root, scan->scratch, "%s", directory);

	for (size_t i = 0; i < files.count; i++) {
		char *fan = files.names[i];

		if (fnmatch("fan[0-9]*_input", fan, 0) != 0)
			continue;
		struct device *device =
			scan_add(scan, DEVICE_FAN, "fan", MONITORS, monitor, sample_fan);
		device->file = arena_printf(scan->arena, "%s/%s", directory, fan);
		fan[strcspn(fan, "_")] = '\0';

		const char *chip = scan_text(scan, directory, "name");
		const char *label =
			scan_text(scan, directory, arena_printf(scan->scratch, "%s_label", fan));
		device->id = arena_printf(scan->arena, "fan:%s/%s", monitor, fan);
		device->name = arena_printf(scan->arena, "%s %s", chip ? chip : monitor,
					    label ? label : fan);
	}
}

void find_fans(struct scan *scan)
{
	const struct name_list entries = sysroot_list(scan->root, scan->scratch, MONITORS);

	for (size_t i = 0; i < entries.count; i++) {
		const char *monitor = entries.names[i];
		const bool named = sysroot_exists(scan->root, MONITORS "/%s/name", monitor);

		find_fans_of(scan, monitor, named ? "" : "/device");
	}
}

static void sample_zone(struct device *device, const struct sampling *sampling,
			struct device_result *out)
{
	if (slow_reading_is_due(&device->memory.level_due, sampling))
		device->memory.level = figure_per(read_sensor(device, sampling->root), 1000);
	/* That is how the kernel says that a zone has no reading. */
	if (device->memory.level.value > ABSOLUTE_ZERO)
		out->celsius = device->memory.level;
}

void find_thermal_zones(struct scan *scan)
{
	const struct name_list entries = sysroot_list(scan->root, scan->scratch, ZONES);

	for (size_t i = 0; i < entries.count; i++) {
		const char *entry = entries.names[i];

		if (!text_starts_with(entry, "thermal_zone"))
			continue;
		const char *type =
			scan_text(scan, arena_printf(scan->scratch, ZONES "/%s", entry), "type");
		/* Reading it sends a command to the Wi-Fi card, which may be dozing. */
		if (type && text_starts_with(type, "iwlwifi"))
			continue;

		struct device *device =
			scan_add(scan, DEVICE_THERMAL, "thermal", ZONES, entry, sample_zone);
		device->file = arena_printf(scan->arena, "%s/temp", device->path);
		if (type)
			device->name = type;
	}
}
