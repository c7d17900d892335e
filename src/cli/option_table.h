/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each option, once: its spelling, its help and its effect. */
#ifndef WAKETOP_CLI_OPTION_TABLE_H
#define WAKETOP_CLI_OPTION_TABLE_H

#include "cli/options.h"

enum option_value {
	VALUE_NONE,
	VALUE_REQUIRED,
	VALUE_OPTIONAL, /* only attached, as in --html=FILE */
	VALUE_USUAL, /* attached, or the next word if that is no option; or else left out */
};

/* `value` is NULL if none was given. Returns 0 or a negative errno value. */
typedef int option_setter(struct options *options, const char *value, struct error *error);

struct option_spec {
	const char *name; /* NULL for a heading in the help */
	char letter;
	enum option_value takes;
	const char *value_name;
	option_setter *set;
	const char *help;
};

size_t option_count(void);
const struct option_spec *option_at(size_t index);

#endif
