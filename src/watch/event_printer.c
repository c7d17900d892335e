/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/event_printer.h"

#include <endian.h>
#include <event-parse.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "util/alloc.h"
#include "util/text.h"

#define MOST_HEX_BYTES 128
#define ADDRESS_DIGITS 16
/* Above the last of these are the small negative numbers. */
#define FIRST_KERNEL_ADDRESS 0xff00000000000000ULL
#define LAST_KERNEL_ADDRESS 0xfffffffffeffffffULL

struct event_printer {
	struct tep_handle *parser;
	bool wants_symbols;
	uint64_t secret[2];
};

struct event_printer *event_printer_new(void)
{
	const enum tep_endian order = BYTE_ORDER == BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
	struct event_printer *printer = xcalloc(1, sizeof(*printer));

	printer->parser = tep_alloc();
	if (!printer->parser || getentropy(printer->secret, sizeof(printer->secret)) < 0)
		out_of_memory();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(printer->parser, sizeof(long));
	tep_set_file_bigendian(printer->parser, order);
	tep_set_local_bigendian(printer->parser, order);
	return printer;
}

void event_printer_free(struct event_printer *printer)
{
	tep_free(printer->parser);
	free(printer);
}

/* The library would divide by zero, even in the branch of a condition that guards against it. */
static bool divides_by_variable(const char *format)
{
	const char *at = strstr(format, "\nprint fmt:");

	for (bool quoted = false; at && *at; at++) {
		if (*at == '\\' && at[1]) {
			at++;
		} else if (*at == '"') {
			quoted = !quoted;
		} else if (!quoted && (*at == '/' || *at == '%')) {
			const char first = at[1 + strspn(at + 1, " (")];

			if (first < '1' || first > '9')
				return true;
		}
	}
	return false;
}

int event_printer_learn(struct event_printer *printer, const char *system, const char *format)
{
	struct tep_event *event = NULL;

	/* If only the print format is beyond the library, it keeps the event and marks it. */
	tep_parse_format(printer->parser, &event, format, strlen(format), system);
	if (!event || event->id < 0 || event->id > UINT16_MAX)
		return -1;
	if (divides_by_variable(format))
		event->flags |= TEP_EVENT_FL_FAILED;
	printer->wants_symbols |= strcasestr(format, "%ps") || strcasestr(format, "%pf");
	return event->id;
}

bool event_printer_wants_symbols(const struct event_printer *printer)
{
	return printer->wants_symbols;
}

void event_printer_add_names(struct event_printer *printer, const char *symbols,
			     const char *strings)
{
	if (symbols)
		tep_parse_kallsyms(printer->parser, symbols);
	if (strings)
		tep_parse_printk_formats(printer->parser, strings);
}

static bool is_kernel_address(uint64_t number)
{
	return number >= FIRST_KERNEL_ADDRESS && number <= LAST_KERNEL_ADDRESS;
}

/* The same address gets the same tag throughout a run. */
static uint32_t tag_of(const struct event_printer *printer, uint64_t address)
{
	for (size_t i = 0; i < COUNT_OF(printer->secret); i++) {
		address = (address ^ printer->secret[i]) * 0x9e3779b97f4a7c15ULL;
		address ^= address >> 32;
	}
	return (uint32_t)address;
}

/* In place: a tag is shorter than what it stands for. */
static void hide_addresses(const struct event_printer *printer, char *text)
{
	char *out = text;

	for (const char *at = text; *at;) {
		const size_t prefix = text_starts_with(at, "0x") ? 2 : 0;
		const size_t digits = strspn(at + prefix, "0123456789abcdefABCDEF");
		const uint64_t number = digits == ADDRESS_DIGITS ? strtoull(at, NULL, 16) : 0;
		const size_t length = prefix + digits ? prefix + digits : 1;

		if (is_kernel_address(number)) {
			out += snprintf(out, length, "ptr-%08" PRIx32, tag_of(printer, number));
		} else {
			memmove(out, at, length);
			out += length;
		}
		at += length;
	}
	*out = '\0';
}

static size_t end_of(const struct tep_format_field *field)
{
	size_t end = 0;

	for (; field; field = field->next) {
		if ((size_t)field->offset + (size_t)field->size > end)
			end = (size_t)field->offset + (size_t)field->size;
	}
	return end;
}

static void print_hex(struct trace_seq *text, const unsigned char *bytes, size_t from, size_t size)
{
	for (size_t at = from; at < size && at < from + MOST_HEX_BYTES; at++) {
		const size_t word_at = at - at % sizeof(uint64_t);
		uint64_t word = 0;

		if (word_at + sizeof(word) <= size)
			memcpy(&word, bytes + word_at, sizeof(word));
		if (is_kernel_address(word))
			trace_seq_puts(text, "xx ");
		else
			trace_seq_printf(text, "%02x ", bytes[at]);
	}
	if (size > from + MOST_HEX_BYTES)
		trace_seq_puts(text, "...");
}

static void print_by_format(const struct event_printer *printer, struct trace_seq *text,
			    const struct tep_event *event, struct tep_record *record)
{
	if (!event->print_fmt.format || !event->print_fmt.format[0])
		return;
	tep_print_event(printer->parser, text, record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(text);
	/* That is how an older library prints any %c. */
	if (strstr(text->buffer, ">c<"))
		trace_seq_reset(text);
}

const char *event_printer_print(void *context, struct arena *arena, const void *bytes, size_t size)
{
	const struct event_printer *printer = context;
	/* The library promises no const, and reads its numbers in place. */
	struct tep_record record = { .data = memcpy(arena_alloc(arena, size + 1, 1), bytes, size),
				     .size = (int)size };
	uint16_t id;
	struct trace_seq text;

	memcpy(&id, bytes, sizeof(id));
	struct tep_event *event = tep_find_event(printer->parser, id);
	const bool whole = event && end_of(event->format.fields) <= size;

	trace_seq_init(&text);
	if (whole && !(event->flags & TEP_EVENT_FL_FAILED))
		print_by_format(printer, &text, event, &record);
	if (whole && !text.len && event->print_fmt.format && event->print_fmt.format[0])
		tep_print_fields(&text, record.data, record.size, event);
	if (!text.len)
		print_hex(&text, bytes, event ? end_of(event->format.common_fields) : 0, size);
	trace_seq_terminate(&text);

	char *words = arena_strdup(arena, text.buffer);
	trace_seq_destroy(&text);
	hide_addresses(printer, words);
	return text_trim(words);
}
