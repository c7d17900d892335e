/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that choose what is tuned. */
#ifndef WAKETOP_CLI_TUNING_OPTIONS_H
#define WAKETOP_CLI_TUNING_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

#define MAX_SELECTING_OPTIONS 256

struct tuning_options {
	const char *config; /* NULL for the default */
	struct selecting_option {
		const char *patterns;
		bool includes;
	} selecting[MAX_SELECTING_OPTIONS];
	size_t selecting_count;
};

/* These return 0, or a negative errno value for wrong usage. */
int tuning_options_select(struct tuning_options *options, bool includes, const char *patterns,
			  struct error *error);

struct options;
/* Settles whether --auto-tune is the command, or follows another. */
int tuning_options_settle(struct options *options, struct error *error);
int tuning_options_check(const struct options *options, struct error *error);

#endif
