/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is worth acting on in a result, in plain words. docs/findings.md gives the thresholds. */
#ifndef WAKETOP_VIEW_FINDINGS_H
#define WAKETOP_VIEW_FINDINGS_H

#include "util/phrase.h"
#include "view/view.h"

#define MOST_FINDINGS 5

enum severity {
	SEVERITY_MINOR,
	SEVERITY_MAJOR,
};

struct finding {
	const char *key; /* its kind; stable, for scripts */
	const char *subject; /* tells it from others of its kind; may be NULL */
	enum severity severity;
	double weight; /* ranks it within its kind */
	int pid; /* the one process to blame, or 0 */
	const char *device; /* a device's id, or NULL */
	struct phrase title; /* the arguments of all three are raw bytes */
	struct phrase evidence;
	struct phrase advice;
};

struct findings {
	struct finding *items;
	size_t count;
};

/* The worst first. They live in `arena` and borrow from `result`. */
struct findings find_findings(struct arena *arena, const struct result *result);
/* Likewise, but past MOST_FINDINGS: an alert on one kind must not depend on the others. */
struct findings find_every_kind(struct arena *arena, const struct result *result);

/* The name in JSON. */
const char *severity_key(enum severity severity);

/* The prose table "findings"; none if there is nothing to say. `groups` are the view's own. */
void add_findings_table(const struct view *view, const struct groups *groups, struct page *page);

#endif
