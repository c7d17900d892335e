/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process in which libtracecmd reads a trace.dat. The library trusts its input, so it is kept
 * where a crash or an endless loop does no harm.
 *
 * It writes a struct survey, and then batches of entries, each batch after its size as a size_t. An
 * entry is its head, a struct dat_lengths, its name, its text and its events. Only the exit status
 * tells whether that was all.
 */
#ifndef WAKETOP_TRACE_DAT_WORKER_H
#define WAKETOP_TRACE_DAT_WORKER_H

#include "trace/entry.h"

#define DAT_BATCH_BYTES (128 << 10)

enum dat_status {
	DAT_DONE,
	DAT_DAMAGED,
	DAT_TOO_MANY_CPUS,
	DAT_COUNTS_TICKS,
	DAT_NO_LIBRARY,
	DAT_STALLED, /* stands for death by SIGPROF */
};

struct dat_lengths {
	uint16_t name;
	uint16_t text;
};

/* To be called just after fork(). */
_Noreturn void dat_worker_run(int trace_fd, int pipe_fd);

#endif
