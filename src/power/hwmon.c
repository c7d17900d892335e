/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The power and energy sensors of /sys/class/hwmon. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "power/counter.h"
#include "util/alloc.h"
#include "util/text.h"

#define HWMON "/sys/class/hwmon"
#define USUAL_PERIOD 5.0

struct sensor {
	struct energy_counter counter; /* a power sensor uses only its tally */
	const char *chip; /* its directory */
	const char *path;
	const char *device; /* the name of the chip's device, as in 0000:03:00.0 */
	bool counts_energy;
	bool device_in_use;
};

struct hwmon_meter {
	struct meter meter;
	struct sysroot *root;
	struct arena *arena;
	struct sensor *sensors;
	size_t count;
};

static enum power_scope scope_of(const char *chip, const char *label)
{
	static const char *const graphics[] = { "amdgpu", "radeon", "nouveau", "i915", "xe" };

	if (strcmp(chip, "power_meter") == 0 ||
	    (strcmp(chip, "ibmpowernv") == 0 && strcmp(label, "System") == 0))
		return POWER_SCOPE_MACHINE;
	for (size_t i = 0; i < COUNT_OF(graphics); i++) {
		if (strcmp(chip, graphics[i]) == 0)
			return POWER_SCOPE_GPU;
	}
	return POWER_SCOPE_SENSOR;
}

static const char *link_name(struct hwmon_meter *meter, const char *chip, const char *link)
{
	const char *target = sysroot_link(meter->root, meter->arena, "%s/%s", chip, link);
	const char *slash = target ? strrchr(target, '/') : NULL;

	return slash ? slash + 1 : "";
}

/* "power1_average" gives "power1". Where a sensor has both files, the average is taken. */
static const char *sensor_of_file(struct hwmon_meter *meter, const char *directory,
				  const char *file)
{
	const char *suffix = strchr(file, '_');

	if (!suffix || (!text_starts_with(file, "power") && !text_starts_with(file, "energy")))
		return NULL;
	const char *stem = arena_printf(meter->arena, "%.*s", (int)(suffix - file), file);
	if (strcmp(suffix, "_average") == 0 ||
	    (strcmp(suffix, "_input") == 0 &&
	     !sysroot_exists(meter->root, "%s/%s_average", directory, stem)))
		return stem;
	return NULL;
}

static void add_sensors(struct hwmon_meter *meter, const char *entry, const char *chip,
			const char *directory)
{
	char name[32];

	if (sysroot_read(meter->root, name, sizeof(name), "%s/name", directory) < 0)
		return;
	const struct name_list files = sysroot_list(meter->root, meter->arena, "%s", directory);
	for (size_t i = 0; i < files.count; i++) {
		const char *stem = sensor_of_file(meter, directory, files.names[i]);
		uint64_t interval_ms = 0;
		char label[48];

		if (!stem)
			continue;
		struct sensor *sensor = ARENA_PUSH(meter->arena, meter->sensors, meter->count);
		struct tally *tally = &sensor->counter.tally;
		sysroot_read(meter->root, label, sizeof(label), "%s/%s_label", directory, stem);
		snprintf(tally->id, sizeof(tally->id), "hwmon:%.40s/%.40s", entry, stem);
		snprintf(tally->name, sizeof(tally->name), "%s %.48s", name,
			 label[0] ? label : stem);
		tally->source = POWER_SOURCE_HWMON;
		tally->scope = scope_of(name, text_trim(label));
		sensor->chip = chip;
		sensor->path = arena_printf(meter->arena, "%s/%s", directory, files.names[i]);
		sensor->device = link_name(meter, chip, "device");
		sensor->counts_energy = text_starts_with(stem, "energy");
		sensor->counter.joules_per_count = 1e-6;
		if (sensor->counts_energy)
			continue;
		if (tally->scope == POWER_SCOPE_MACHINE)
			sysroot_u64(meter->root, &interval_ms, "%s/%s_average_interval", directory,
				    stem);
		meter->meter.period =
			fmax(meter->meter.period, fmax(USUAL_PERIOD, (double)interval_ms / 1e3));
	}
}

static void add_chip(struct hwmon_meter *meter, const char *entry)
{
	const char *chip = arena_printf(meter->arena, HWMON "/%s", entry);
	const size_t before = meter->count;

	/* A battery shows up here a second time. */
	if (strcmp(link_name(meter, chip, "device/subsystem"), "power_supply") == 0)
		return;
	add_sensors(meter, entry, chip, chip);
	/* The ACPI power meter keeps its files on its device. */
	if (meter->count == before)
		add_sensors(meter, entry, chip, arena_printf(meter->arena, "%s/device", chip));
}

/* Something else keeps it awake, so that a reading cannot be what does. */
static bool is_in_use(const struct sensor *sensor, const struct result *result)
{
	for (size_t i = 0; sensor->device[0] && i < result->device_count; i++) {
		const struct device_result *device = &result->devices[i];

		if (device->kind != DEVICE_GPU ||
		    !strstr(device->part_of ? device->part_of : device->id, sensor->device))
			continue;
		for (size_t j = 0; j < device->holder_count; j++) {
			if (device->holders[j].gpu_share.value > 0)
				return true;
		}
		return device->drives_display;
	}
	return false;
}

static enum meter_state readiness(struct sysroot *root, const struct sensor *sensor)
{
	char text[32];

	sysroot_read(root, text, sizeof(text), "%s/device/power/runtime_status", sensor->chip);
	if (text_starts_with(text, "suspend"))
		return METER_ASLEEP;
	if (strcmp(text, "active") != 0 || sensor->device_in_use)
		return METER_OK;
	sysroot_read(root, text, sizeof(text), "%s/device/power/control", sensor->chip);
	return strcmp(text, "auto") == 0 ? METER_LEFT_ALONE : METER_OK;
}

static void read_sensor(struct sysroot *root, struct sensor *sensor, const struct stretch *stretch)
{
	struct tally *tally = &sensor->counter.tally;
	const enum meter_state state = readiness(root, sensor);
	uint64_t value;

	if (state != METER_OK) {
		tally_skip(tally, state, stretch->seconds);
		sensor->counter.has_last = false;
		sensor->counter.has_moved = false;
		return;
	}
	const bool valid = sysroot_u64(root, &value, "%s", sensor->path) == 0;
	if (sensor->counts_energy)
		energy_counter_feed(&sensor->counter, valid ? &value : NULL, stretch);
	/* Firmware with nothing behind its meter says 0, or all ones in milliwatts. */
	else if (valid && value < UINT32_MAX * 1000ULL &&
		 (value || tally->scope != POWER_SCOPE_MACHINE))
		tally_add(tally, figure_measured((double)value / 1e6), stretch->seconds);
	else if (tally->history_count)
		tally_drop(tally);
	else
		tally->state = METER_SILENT;
}

static void read_hwmon(struct meter *base, const struct stretch *stretch)
{
	struct hwmon_meter *meter = (struct hwmon_meter *)base;

	for (size_t i = 0; i < meter->count; i++) {
		struct sensor *sensor = &meter->sensors[i];

		if (stretch->result)
			sensor->device_in_use = is_in_use(sensor, stretch->result);
		read_sensor(meter->root, sensor, stretch);
	}
}

static void publish_hwmon(struct meter *base, struct result *result)
{
	struct hwmon_meter *meter = (struct hwmon_meter *)base;

	for (size_t i = 0; i < meter->count; i++)
		tally_publish(&meter->sensors[i].counter.tally, result);
}

static void free_hwmon(struct meter *base)
{
	arena_free(((struct hwmon_meter *)base)->arena);
	free(base);
}

struct meter *hwmon_meter_new(struct sysroot *root)
{
	struct hwmon_meter *meter = xcalloc(1, sizeof(*meter));

	meter->meter =
		(struct meter){ .read = read_hwmon, .publish = publish_hwmon, .free = free_hwmon };
	meter->root = root;
	meter->arena = arena_new();

	const struct name_list chips = sysroot_list(root, meter->arena, HWMON);
	for (size_t i = 0; i < chips.count; i++)
		add_chip(meter, chips.names[i]);
	return &meter->meter;
}
