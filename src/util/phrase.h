/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A sentence whose translation is put off until it is shown, so that one result can go to the
 * screen in the user's language and to JSON in none. It borrows its strings.
 */
#ifndef WAKETOP_UTIL_PHRASE_H
#define WAKETOP_UTIL_PHRASE_H

#include "util/arena.h"

struct phrase {
	const char
		*format; /* a message id with up to four %s and no other conversion; NULL: none */
	const char *arguments[4];
};

#define PHRASE(format, ...) ((struct phrase){ format, { __VA_ARGS__ } })
/* With no arguments. It is a format all the same: write %% for a per cent sign. */
#define PHRASE_PLAIN(format) ((struct phrase){ format, { NULL } })

/* The sentence in the current language, or NULL for none. */
const char *phrase_text(struct arena *arena, struct phrase phrase);

/* strerror() as an argument: in English, since JSON and recordings keep it as it is. */
const char *phrase_errno(struct arena *arena, int code);

/* A phrase whose arguments belong to `arena`. */
struct phrase phrase_copy(struct arena *arena, struct phrase phrase);

#endif
