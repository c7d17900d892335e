/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/powertop.h"

#include <stdio.h>
#include <string.h>

#include "util/text.h"

bool is_called_powertop(const char *program)
{
	return program && strcmp(basename(program), "powertop") == 0;
}

size_t shortest_powertop_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "auto-tune", "a" }, { "calibrate", "ca" }, { "csv", "cs" },  { "debug", "d" },
		{ "extech", "e" },    { "help", "he" },	     { "html", "ht" }, { "iteration", "i" },
		{ "quiet", "q" },     { "sample", "s" },     { "time", "t" },  { "version", "v" },
		{ "workload", "w" },
	};

	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		if (strcmp(spellings[i][0], name) == 0)
			return strlen(spellings[i][1]);
	}
	return 0;
}

const char *value_as_powertop(const char *option, const char *value)
{
	if (value && strcmp(option, "workload") == 0 && !value[0])
		return NULL;
	if (value && strcmp(option, "time") == 0 && strcmp(value, "0") == 0)
		return "0.001";
	return value;
}

void tell_path_as_powertop(const char *path)
{
	struct arena *scratch = arena_new();

	fprintf(stderr, "PowerTOP outputting using base filename %s\n",
		text_printable(scratch, path));
	arena_free(scratch);
}
