/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <string.h>

#include "report/csv/csv.h"
#include "util/text.h"

/* What starts a spreadsheet's formula, or a section's title. */
#define SPECIAL_STARTS "=+-@*"

void csv_section(FILE *out, const char *title)
{
	fprintf(out, CSV_RULE " *  *  *   %s   *  *  *\n\n", title);
}

/* The layout has no quoting. A spreadsheet may be told to split at commas, so they count too. */
const char *csv_text(struct arena *arena, const char *bytes)
{
	const char *text = text_printable(arena, bytes ? bytes : "");
	char *cell = arena_alloc(arena, strlen(text) + 1, 2);
	bool at_start = true;

	for (char *end = cell; *text; text++) {
		char character = *text;

		if (character == ';')
			character = ',';
		else if (character == '"')
			character = '\'';
		if (at_start && strchr(SPECIAL_STARTS, character))
			*end++ = '\'';
		*end++ = character;
		at_start = character == ',' || (at_start && character == ' ');
	}
	return cell;
}

const char *csv_rate(struct arena *arena, struct figure per_second)
{
	if (!figure_present(per_second))
		return "";
	return arena_printf(arena, "%5.*f", per_second.value < 0.3 ? 2 : 1, per_second.value);
}

const char *csv_percent(struct arena *arena, struct figure share)
{
	return figure_present(share) ? arena_printf(arena, "%5.1f%%", share.value * 100) : "";
}

const char *csv_watts(struct arena *arena, struct figure watts)
{
	if (!figure_present(watts))
		return "";
	if (watts.value >= 1)
		return arena_printf(arena, "%6.2f W", watts.value);
	if (watts.value >= 1e-3 || watts.value <= 0)
		return arena_printf(arena, "%5.1f mW", watts.value * 1e3);
	return arena_printf(arena, "%5.1f uW", watts.value * 1e6);
}
