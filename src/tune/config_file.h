/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The configuration file: lines of `key = value` that add to a selection. */
#ifndef WAKETOP_TUNE_CONFIG_FILE_H
#define WAKETOP_TUNE_CONFIG_FILE_H

#include "tune/selection.h"

/* Unless `must_exist`, a missing file is an empty one. An error names the line. */
int config_load(const char *path, bool must_exist, struct arena *arena, struct selection *selection,
		struct error *error);

#endif
