/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which options go together. */
#ifndef WAKETOP_CLI_OPTION_CHECKS_H
#define WAKETOP_CLI_OPTION_CHECKS_H

#include "cli/options.h"

/* Fills in what one option implies for another. Returns 0, or -EINVAL for wrong usage. */
int options_settle(struct options *options, struct error *error);

/* Sets the error, and returns -EINVAL. */
int refuse_two_jobs(struct error *error);

#endif
