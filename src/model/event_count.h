/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How often one tracepoint fired in a window. */
#ifndef WAKETOP_MODEL_EVENT_COUNT_H
#define WAKETOP_MODEL_EVENT_COUNT_H

#include <stdint.h>

struct event_count {
	const char *name; /* raw bytes: SYSTEM:NAME, or NAME where the system is unknown */
	uint64_t count;
};

#endif
