/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "util/wrap.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>
#include <unilbrk.h>
#include <unistr.h>

#include "util/text.h"

/*
 * The last place up to `length` where a line may end, or 0. Unicode's rules apply only outside
 * ASCII, for scripts without spaces: within it they would split options at their hyphens.
 */
static size_t last_break(struct arena *arena, const char *text, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)text;
	const size_t known = length + u8_strmblen(bytes + length);
	char *breaks = arena_alloc(arena, known, 1);

	u8_possible_linebreaks(bytes, known, "UTF-8", breaks);
	for (size_t at = length; at > 0; at--) {
		const bool ascii = isascii(bytes[at - 1] | bytes[at]);

		if (text[at] == ' ' || (!ascii && breaks[at] == UC_BREAK_POSSIBLE))
			return at;
	}
	return 0;
}

static const char *cut_line(struct arena *arena, const char **text, int width, bool splits_words)
{
	const char *start = *text;
	/* Two cells hold any character, so that every line takes something. */
	size_t length = text_fit(start, MAX(width, 2));

	if (start[length] && start[length] != ' ') {
		const size_t end = last_break(arena, start, length);
		const char *slash = memrchr(start, '/', length);

		if (end)
			length = end;
		else if (!splits_words)
			length += strcspn(start + length, " ");
		else if (slash && slash > start)
			length = slash + 1 - start;
	}
	*text = start + length + strspn(start + length, " ");
	return memcpy(arena_alloc(arena, length + 1, 1), start, length);
}

const char *wrap_line(struct arena *arena, const char **text, int width)
{
	return cut_line(arena, text, width, true);
}

const char *wrap_whole_words(struct arena *arena, const char **text, int width)
{
	return cut_line(arena, text, width, false);
}
