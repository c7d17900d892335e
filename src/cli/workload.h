/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command of --workload. */
#ifndef WAKETOP_CLI_WORKLOAD_H
#define WAKETOP_CLI_WORKLOAD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "util/error.h"

/* A shell's status for a command that a signal ended is this plus the signal's number. */
#define STATUS_SIGNAL_BASE 128

/* It is to find things as waketop found them. */
struct workload {
	const char *command;
	sigset_t signal_mask;
	struct rlimit descriptor_limit;
	bool output_to_stderr; /* a report has standard output */
};

/* Returns its pid, or a negative errno value. */
pid_t workload_start(const struct workload *workload, struct error *error);

/* Its descendants get the signal too: the shell would die and leave them running. */
void workload_signal(pid_t pid, int number);

/* Whether it has ended; then *status is what a shell would give. */
bool workload_reap(pid_t pid, int *status);

#endif
