/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --list-events. */
#ifndef WAKETOP_CLI_LIST_EVENTS_H
#define WAKETOP_CLI_LIST_EVENTS_H

#include "util/error.h"

/* `pattern` may be NULL. Returns 0, or a negative errno value if nothing matches. */
int list_events(const char *pattern, struct error *error);

#endif
