/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "util/phrase.h"

#include <locale.h>
#include <string.h>

#include "util/alloc.h"
#include "util/i18n.h"

const char *phrase_text(struct arena *arena, struct phrase phrase)
{
	if (!phrase.format)
		return NULL;
/* The format is one of our message ids, and msgfmt checks its translations. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	return arena_printf(arena, _(phrase.format), phrase.arguments[0], phrase.arguments[1],
			    phrase.arguments[2], phrase.arguments[3]);
#pragma GCC diagnostic pop
}

const char *phrase_errno(struct arena *arena, int code)
{
	locale_t neutral = newlocale(LC_ALL_MASK, "C", NULL);

	if (!neutral)
		out_of_memory();
	const char *text = arena_strdup(arena, strerror_l(code, neutral));
	freelocale(neutral);
	return text;
}

struct phrase phrase_copy(struct arena *arena, struct phrase phrase)
{
	for (size_t i = 0; i < COUNT_OF(phrase.arguments); i++)
		phrase.arguments[i] = arena_strdup(arena, phrase.arguments[i]);
	return phrase;
}
