/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/catalog.h"

#include <errno.h>

#include "tune/managers.h"
#include "tune/scan.h"
#include "tune/shell.h"
#include "util/i18n.h"
#include "util/text.h"

struct knob *catalog_find(const struct catalog *catalog, const char *id)
{
	struct knob *knob = NULL;

	if (catalog)
		HASH_FIND_STR(catalog->knobs, id, knob);
	return knob;
}

struct knob *catalog_add(struct catalog *catalog, enum rule_name rule_name, const char *name,
			 const char *target)
{
	const struct rule *rule = rule_get(rule_name);
	const char *id = arena_printf(catalog->arena, "%s:%s", rule->class_name, name);
	struct knob *knob = catalog_find(catalog, id);

	if (knob)
		return knob;
	knob = ARENA_NEW(catalog->arena, struct knob, 1);
	knob->id = id;
	knob->rule = rule;
	knob->setting = (struct setting){ rule->kind, target };
	knob->subject = name;
	knob->caution = rule->caution;
	HASH_ADD_KEYPTR(hh, catalog->knobs, id, strlen(id), knob);

	const struct knob *known = catalog_find(catalog->previous, id);
	if (known && strcmp(known->setting.target, target) == 0) {
		knob->reading = known->reading;
		text_copy(knob->value, sizeof(knob->value), known->value);
	}
	return knob;
}

struct knob *catalog_add_file(struct catalog *catalog, enum rule_name rule, const char *name,
			      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *path = arena_vprintf(catalog->arena, format, arguments);
	va_end(arguments);
	return sysroot_exists(catalog->root, "%s", path) ? catalog_add(catalog, rule, name, path)
							 : NULL;
}

struct catalog *catalog_scan(struct sysroot *root, const struct catalog *previous)
{
	struct arena *arena = arena_new();
	struct catalog *catalog = ARENA_NEW(arena, struct catalog, 1);

	*catalog = (struct catalog){ arena, root, NULL, previous };
	scan_system_settings(catalog);
	scan_device_settings(catalog);
	scan_cpu_settings(catalog);
	catalog->previous = NULL;
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	HASH_CLEAR(hh, catalog->knobs);
	arena_free(catalog->arena);
}

void knob_read(struct knob *knob, struct sysroot *root)
{
	const int status = setting_read(root, knob->setting, knob->value);

	if (status == -EPERM || status == -EACCES)
		knob->reading = KNOB_FORBIDDEN;
	/* Drivers say -1 for a setting that does not apply. */
	else if (status < 0 || strcmp(knob->value, "-1") == 0)
		knob->reading = KNOB_MISSING;
	else
		knob->reading = KNOB_READ;
}

static bool is_asleep(const struct knob *knob, struct sysroot *root)
{
	char status[16];

	return knob->sleep_file &&
	       sysroot_read(root, status, sizeof(status), "%s", knob->sleep_file) > 0 &&
	       text_starts_with(status, "suspend");
}

void catalog_read(struct catalog *catalog, enum reading_cost limit)
{
	for (struct knob *knob = catalog->knobs; knob; knob = knob->hh.next) {
		const bool unread = knob->reading == KNOB_UNREAD || knob->reading == KNOB_ASLEEP;

		if (!unread && knob->rule->cost > limit)
			continue;
		if (!is_asleep(knob, catalog->root))
			knob_read(knob, catalog->root);
		else if (unread)
			knob->reading = KNOB_ASLEEP;
	}
}

enum tunable_state knob_state(const struct knob *knob)
{
	return knob->reading == KNOB_READ ? knob->rule->judge(knob->rule, knob->value)
					  : TUNABLE_UNKNOWN;
}

static const char *why_unknown(const struct knob *knob)
{
	switch (knob->reading) {
	case KNOB_ASLEEP:
		return N_("the device is asleep, and asking would wake it");
	case KNOB_FORBIDDEN:
		return N_("only root can read it");
	case KNOB_READ:
		return N_("its value may already save more, or may be impossible to put back");
	default:
		return N_("it cannot be read");
	}
}

struct tunable knob_describe(const struct knob *knob, struct arena *arena, unsigned managers)
{
	const struct rule *rule = knob->rule;
	const enum tunable_state state = knob_state(knob);

	return (struct tunable){
		.id = arena_strdup(arena, knob->id),
		.class_name = rule->class_name,
		.device_ids = arena_strdup(arena, knob->device_ids),
		.description = PHRASE(rule->description, arena_strdup(arena, knob->subject)),
		.saves = PHRASE_PLAIN(rule->saves),
		.risks = PHRASE_PLAIN(rule->risks),
		.state = state,
		.caution = knob->caution,
		.value = knob->reading == KNOB_READ ? arena_strdup(arena, knob->value) : NULL,
		.why_unknown = PHRASE_PLAIN(state == TUNABLE_UNKNOWN ? why_unknown(knob) : NULL),
		.saving_value = rule->saving_value,
		.script = shell_line(arena, knob->setting, knob->subject, rule->saving_value),
		.managed_by = managers_name(arena, rule->managers & managers),
	};
}
