/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One field of a tracepoint's record, read within the record's bounds. */
#ifndef WAKETOP_PERF_FIELD_H
#define WAKETOP_PERF_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum field_place {
	FIELD_ABSENT,
	FIELD_INLINE,
	FIELD_DATA_LOC, /* it holds the length and the offset of its bytes */
	FIELD_REL_LOC, /* likewise, with the offset counted from the field's end */
};

struct field {
	enum field_place place;
	uint16_t offset;
	uint16_t size;
};

/* The caller has checked that the record is long enough for each field itself. */
struct raw_record {
	const unsigned char *bytes;
	size_t size;
	bool swapped; /* from a machine of the other byte order */
};

/* 0 if it is absent. */
static inline uint64_t field_number(const struct raw_record *record, struct field field)
{
	const unsigned char *at = record->bytes + field.offset;
	uint64_t wide;
	uint32_t word;
	uint16_t half;

	switch (field.size) {
	case sizeof(wide):
		memcpy(&wide, at, sizeof(wide));
		return record->swapped ? __builtin_bswap64(wide) : wide;
	case sizeof(word):
		memcpy(&word, at, sizeof(word));
		return record->swapped ? __builtin_bswap32(word) : word;
	case sizeof(half):
		memcpy(&half, at, sizeof(half));
		return record->swapped ? __builtin_bswap16(half) : half;
	case 1:
		return *at;
	default:
		return 0;
	}
}

/* NULL if they lie outside the record. */
static inline const unsigned char *field_bytes(const struct raw_record *record, struct field field,
					       size_t *length)
{
	size_t offset = field.offset;

	*length = field.size;
	if (field.place == FIELD_DATA_LOC || field.place == FIELD_REL_LOC) {
		const uint32_t location = (uint32_t)field_number(record, field);

		*length = location >> 16;
		offset = (location & 0xffff) +
			 (field.place == FIELD_REL_LOC ? offset + field.size : 0);
	}
	return offset + *length <= record->size ? record->bytes + offset : NULL;
}

/* Copies as much as fits, and ends it. False if it lies outside the record. */
static inline bool field_text(const struct raw_record *record, struct field field, char *text,
			      size_t size)
{
	size_t length;
	const unsigned char *bytes = field_bytes(record, field, &length);

	if (!bytes)
		return false;
	if (length >= size) {
		memcpy(text, bytes, size);
		text[size - 1] = '\0';
	} else {
		memcpy(text, bytes, length);
		text[length] = '\0';
	}
	return true;
}

#endif
