/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A probe's arguments in words: id=7 path="/etc/hosts". */
#ifndef WAKETOP_WATCH_PROBE_TEXT_H
#define WAKETOP_WATCH_PROBE_TEXT_H

#include "watch/probe_program.h"

/* `hit` is as long as the site's layout says. */
const char *probe_text(struct arena *arena, const struct usdt_site *site,
		       const struct probe_hit *hit);

#endif
