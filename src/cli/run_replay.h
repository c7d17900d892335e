/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --replay. These return the exit status, or a negative errno value and an error. */
#ifndef WAKETOP_CLI_RUN_REPLAY_H
#define WAKETOP_CLI_RUN_REPLAY_H

#include "cli/options.h"

int replay_to_reports(const struct options *options, struct error *error);
int replay_on_screen(const struct options *options, struct error *error);

#endif
