/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings that could save power, what may wake the system, and how the last suspend went. */
#ifndef WAKETOP_MODEL_TUNING_H
#define WAKETOP_MODEL_TUNING_H

#include <stdbool.h>
#include <stddef.h>

#include "model/figure.h"
#include "util/phrase.h"

enum tunable_state {
	TUNABLE_UNKNOWN, /* unread, or a value that cannot be ranked; never changed */
	TUNABLE_BAD,
	TUNABLE_GOOD, /* at its saving value, or beyond */
};

/* --auto-tune changes the last two only when asked to. */
enum tunable_caution {
	TUNABLE_SAFE,
	TUNABLE_INPUT,
	TUNABLE_RISKY,
};

/* Strings are raw bytes. */
struct tunable {
	const char *id; /* its class, a colon and a name: "wifi:wlan0" */
	const char *class_name;
	const char *device_ids; /* "vendor:product" of the USB or PCI device concerned, or NULL */
	struct phrase description;
	struct phrase saves;
	struct phrase risks;
	enum tunable_state state;
	enum tunable_caution caution;
	const char *value; /* NULL if unread */
	struct phrase why_unknown;
	const char *saving_value;
	const char *script; /* one line of ASCII shell that sets the saving value */
	const char *managed_by; /* other programs that may set it too, or NULL */
};

enum wake_kind {
	WAKE_USB,
	WAKE_NETWORK,
	WAKE_ACPI,
	WAKE_OTHER,
};

struct wake_source {
	const char *id; /* "wake:usb:1-2" */
	enum wake_kind kind;
	struct phrase description;
	const char *firmware_name; /* its ACPI path, or NULL */
	const char *script; /* the line of shell that flips `enabled`; NULL if it has no switch */
	bool enabled;

	/* Since boot, or since it was last enabled. */
	struct figure events;
	struct figure wakeups; /* events that came while the system was suspending or suspended */
	struct figure active_seconds;
};

enum suspend_result {
	SUSPEND_UNKNOWN, /* no counts, or both kinds in an order that the kernel does not keep */
	SUSPEND_NONE,
	SUSPEND_SUCCEEDED,
	SUSPEND_FAILED,
};

struct last_suspend {
	enum suspend_result result;
	struct figure successes;
	struct figure failures;
	const char *failed_device; /* these three are of the last failure, if any */
	const char *failed_step;
	int failed_errno;
	struct figure seconds;
	struct figure hardware_seconds; /* in the platform's deepest state */
	struct figure hardware_share;
	struct figure overall_hardware_share; /* of all suspends since boot */
	struct figure wake_irq;
	const char *woken_by; /* that interrupt's handlers, or NULL */
};

struct tuning_result {
	struct tunable *tunables;
	size_t tunable_count;
	struct wake_source *wake_sources;
	size_t wake_source_count;
	struct last_suspend suspend;
};

/* The names in JSON. That of an unknown result is NULL. */
const char *tunable_state_key(enum tunable_state state);
const char *tunable_caution_key(enum tunable_caution caution);
const char *wake_kind_key(enum wake_kind kind);
const char *suspend_result_key(enum suspend_result result);

#endif
