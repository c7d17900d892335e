/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process in which libtracecmd reads a trace.dat. The library trusts its input, so it is kept
 * where a crash or an endless loop does no harm.
 *
 * It writes a struct survey, and then for each entry a struct dat_message followed by its name,
 * its text and its events. Only its exit status tells whether that was all.
 */
#ifndef WAKETOP_TRACE_DAT_WORKER_H
#define WAKETOP_TRACE_DAT_WORKER_H

#include "trace/entry.h"

#define DAT_PIPE_BUFFER_BYTES 65536

enum dat_status {
	DAT_DONE,
	DAT_DAMAGED,
	DAT_TOO_MANY_CPUS,
	DAT_NO_LIBRARY,
};

struct dat_message {
	struct entry_head head;
	uint16_t name_length;
	uint16_t text_length;
};

/* To be called just after fork(). */
_Noreturn void dat_worker_run(int trace_fd, int pipe_fd);

#endif
