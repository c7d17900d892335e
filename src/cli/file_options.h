/* SPDX-License-Identifier: GPL-2.0-or-later */
/* No two options may name one file, if either writes it. */
#ifndef WAKETOP_CLI_FILE_OPTIONS_H
#define WAKETOP_CLI_FILE_OPTIONS_H

#include "cli/options.h"

/* Returns 0, or a negative errno value for wrong usage. */
int file_options_check(const struct options *options, struct error *error);

#endif
