/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the command line does for scripts that were written for PowerTOP. */
#ifndef WAKETOP_CLI_POWERTOP_H
#define WAKETOP_CLI_POWERTOP_H

#include <stdbool.h>
#include <stddef.h>

/* `program` is argv[0], or NULL. */
bool is_called_powertop(const char *program);

/*
 * The length of the shortest start of the option's name that PowerTOP 2.14 takes for it, as in
 * --auto. Such spellings keep their meaning, whatever options we add. 0 if it has no such option.
 */
size_t shortest_powertop_spelling(const char *name);

/* What PowerTOP makes of a value, or of NULL, where waketop by its own name would see a mistake. */
const char *value_as_powertop(const char *option, const char *value);

/* The line from which powertop2tuned learns where the report is. */
void tell_path_as_powertop(const char *path);

#endif
