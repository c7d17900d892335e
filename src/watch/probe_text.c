/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/probe_text.h"

#include <inttypes.h>
#include <string.h>

#include "util/text.h"

struct fetched {
	uint64_t value;
	const char *text; /* NULL if it is none, or could not be read */
	bool cut;
};

static uint64_t narrowed(uint64_t value, const struct operand *operand)
{
	const uint64_t sign = 1ULL << (8 * operand->size - 1);

	value &= sign | (sign - 1);
	return operand->is_signed ? (value ^ sign) - sign : value;
}

static const char *number_text(struct arena *arena, const struct usdt_argument *argument,
			       uint64_t value)
{
	const struct operand *operand = &argument->operand;
	const union {
		uint64_t bits;
		double wide;
		float narrow;
	} real = { value };

	if (operand->is_float)
		return arena_printf(arena, "%g",
				    operand->size == sizeof(float) ? (double)real.narrow
								   : real.wide);
	if (argument->style == ARGUMENT_HEX || argument->style == ARGUMENT_STRING)
		return arena_printf(arena, "%#" PRIx64,
				    value & (UINT64_MAX >> (64 - 8 * operand->size)));
	return operand->is_signed ? arena_printf(arena, "%" PRId64, (int64_t)value)
				  : arena_printf(arena, "%" PRIu64, value);
}

static bool reads_as_text(struct arena *arena, struct fetched fetched)
{
	char *whole = arena_strdup(arena, fetched.text);
	size_t length = strlen(whole);

	/* The cut may have split a character. */
	for (int i = 0; fetched.cut && length && i < 3; i++)
		whole[--length] = '\0';
	for (char *at = whole; (at = strpbrk(at, "\t\r\n"));)
		*at = ' ';
	return length && strcmp(text_printable(arena, whole), whole) == 0;
}

static const char *value_text(struct arena *arena, const struct usdt_argument *argument,
			      struct fetched fetched)
{
	const char *rest = fetched.cut ? "..." : "";

	if (!fetched.text)
		return argument->style == ARGUMENT_STRING && !fetched.value
			       ? "NULL"
			       : number_text(arena, argument, fetched.value);
	if (argument->style == ARGUMENT_STRING)
		return arena_printf(arena, "\"%s\"%s", fetched.text, rest);
	if (reads_as_text(arena, fetched))
		return arena_printf(arena, "%#" PRIx64 "(\"%s\"%s)", fetched.value, fetched.text,
				    rest);
	return arena_printf(arena, "%#" PRIx64, fetched.value);
}

/* The program cannot wait for a page that nobody has touched yet, but a literal is in the file. */
static void fetch_text(struct arena *arena, const struct usdt_site *site,
		       const struct probe_hit *hit, const char *copy, size_t size,
		       struct fetched *fetched)
{
	char *text = arena_alloc(arena, size, 1);

	if (copy)
		memcpy(text, copy, size - 1);
	else if (!usdt_read_constant(site->file, fetched->value - hit->address + site->address,
				     text, size - 1))
		return;
	fetched->text = text;
	fetched->cut = strlen(text) == size - 1;
}

const char *probe_text(struct arena *arena, const struct usdt_site *site,
		       const struct probe_hit *hit)
{
	const size_t text_size = probe_hit_layout(site).text_size;
	const char *copy = (const char *)&hit->values[site->argument_count];
	const char *words = "";

	for (size_t i = 0; i < site->argument_count; i++) {
		const struct usdt_argument *argument = &site->arguments[i];
		const bool known =
			argument->operand.place != OPERAND_UNKNOWN && !hit->unreadable[i];
		struct fetched fetched = {
			.value = known ? narrowed(hit->values[i], &argument->operand) : 0
		};

		if (argument_may_be_text(site, argument)) {
			fetch_text(arena, site, hit, hit->text_lengths[i] > 0 ? copy : NULL,
				   text_size, &fetched);
			copy += text_size;
		}
		words = arena_printf(arena, "%s%s%s=%s", words, i ? " " : "",
				     argument->name ? argument->name
						    : arena_printf(arena, "arg%zu", i + 1),
				     known ? value_text(arena, argument, fetched) : "?");
	}
	return words;
}
