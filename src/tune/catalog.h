/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings that this machine has, with their last readings. */
#ifndef WAKETOP_TUNE_CATALOG_H
#define WAKETOP_TUNE_CATALOG_H

#include "tune/rules.h"
#include "util/hash.h"

struct knob {
	const char *id;
	const struct rule *rule;
	struct setting setting;
	const char *subject; /* what the description is about; may be NULL */
	const char *device_ids;
	const char *sleep_file; /* a runtime_status to look at before reading, or NULL */
	enum tunable_caution caution;

	enum knob_reading {
		KNOB_UNREAD,
		KNOB_ASLEEP,
		KNOB_READ,
		KNOB_FORBIDDEN,
		KNOB_MISSING, /* and so not shown */
	} reading;
	char value[SETTING_VALUE_SIZE];

	UT_hash_handle hh;
};

struct catalog {
	struct arena *arena; /* owns the knobs */
	struct sysroot *root;
	struct knob *knobs; /* by id; hh.next gives the order to change them in */
	const struct catalog *previous; /* only while scanning; may be NULL */
};

/* Finds the settings. What is costly to read again is taken over from `previous`, if given. */
struct catalog *catalog_scan(struct sysroot *root, const struct catalog *previous);
void catalog_free(struct catalog *catalog);
struct knob *catalog_find(const struct catalog *catalog, const char *id);

/* Reads the knobs that cost no more than `limit`, and the unread ones. Wakes no device. */
void catalog_read(struct catalog *catalog, enum reading_cost limit);
/* Reads one, even if that wakes its device. */
void knob_read(struct knob *knob, struct sysroot *root);

enum tunable_state knob_state(const struct knob *knob);
/* All of it lives in `arena`. `managers` are those that are active. */
struct tunable knob_describe(const struct knob *knob, struct arena *arena, unsigned managers);

/* For the scanners. The id is the rule's class and `name`; strings must outlive the catalog. */
struct knob *catalog_add(struct catalog *catalog, enum rule_name rule, const char *name,
			 const char *target);
/* Likewise, or NULL if there is no such file. */
struct knob *catalog_add_file(struct catalog *catalog, enum rule_name rule, const char *name,
			      const char *format, ...) PRINTF_LIKE(4, 5);

#endif
