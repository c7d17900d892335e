/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/plan.h"

#include <errno.h>

#include "tune/catalog.h"
#include "tune/managers.h"
#include "util/i18n.h"

/* Returns the steps' tunables, as one array. */
static const struct tunable *survey(struct sysroot *root, struct arena *arena, struct plan *plan)
{
	const unsigned managers = managers_find(root);
	struct catalog *catalog = catalog_scan(root, NULL);
	struct tunable *tunables = ARENA_NEW(arena, struct tunable, HASH_COUNT(catalog->knobs));

	plan->steps = ARENA_NEW(arena, struct step, HASH_COUNT(catalog->knobs));
	for (struct knob *knob = catalog->knobs; knob; knob = knob->hh.next) {
		knob_read(knob, root);
		if (knob->reading == KNOB_MISSING)
			continue;
		tunables[plan->count] = knob_describe(knob, arena, managers);
		plan->steps[plan->count] = (struct step){
			.tunable = &tunables[plan->count],
			.setting = { knob->setting.kind,
				     arena_strdup(arena, knob->setting.target) },
		};
		plan->count++;
	}
	catalog_free(catalog);
	return tunables;
}

static enum step_verdict decide(const struct step *step)
{
	if (step->tunable->state == TUNABLE_GOOD)
		return STEP_ALREADY_GOOD;
	if (step->excluded_by)
		return STEP_EXCLUDED;
	if (step->tunable->state == TUNABLE_UNKNOWN)
		return STEP_UNKNOWN;
	return step->tunable->caution == TUNABLE_SAFE || step->included ? STEP_CHANGE
									: STEP_NOT_ASKED_FOR;
}

int plan_make(struct sysroot *root, struct arena *arena, const struct selection *selection,
	      struct plan *plan, struct error *error)
{
	*plan = (struct plan){ 0 };
	const struct tunable *tunables = survey(root, arena, plan);
	bool *matched = ARENA_NEW(arena, bool, plan->count);

	for (size_t at = 0; at < selection->count; at++) {
		const struct pattern *pattern = &selection->patterns[at];

		if (!pattern_select(pattern, tunables, plan->count, matched)) {
			if (!pattern_is_plausible(pattern))
				return error_set(
					error, EINVAL,
					_("%s: \"%s\" is no id, class or vendor:product; --auto-tune-dump shows the ids"),
					pattern->origin, pattern->text);
			*ARENA_PUSH(arena, plan->unused, plan->unused_count) = *pattern;
		}
		for (size_t i = 0; i < plan->count; i++) {
			if (matched[i] && pattern->includes)
				plan->steps[i].included = true;
			else if (matched[i])
				plan->steps[i].excluded_by = pattern;
		}
	}
	for (size_t i = 0; i < plan->count; i++)
		plan->steps[i].verdict = decide(&plan->steps[i]);
	return 0;
}
