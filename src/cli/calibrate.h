/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --calibrate and --reset-model. Each returns the exit status, or a negative errno value and an
 * error. */
#ifndef WAKETOP_CLI_CALIBRATE_H
#define WAKETOP_CLI_CALIBRATE_H

#include "cli/options.h"

int run_calibration(const struct options *options, struct error *error);
int reset_model(const struct options *options, struct error *error);

#endif
