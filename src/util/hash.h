/* SPDX-License-Identifier: GPL-2.0-or-later */
/* uthash, set up once. */
#ifndef WAKETOP_UTIL_HASH_H
#define WAKETOP_UTIL_HASH_H

#include <stdint.h>
#include <string.h>

#include "util/alloc.h"

/* Most keys are one or two words, and one is looked up for nearly every event. */
static inline unsigned hash_bytes(const void *key, size_t length)
{
	const unsigned char *bytes = key;
	uint64_t hash = length;

	for (size_t at = 0; at < length; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, length - at < sizeof(word) ? length - at : sizeof(word));
		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 29;
	}
	return (unsigned)(hash >> 32);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = hash_bytes(key, length))
#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

/* Empties a table and passes each item, whose handle is named `hh`, to `release`. */
#define HASH_RELEASE(head, release)                              \
	do {                                                     \
		__typeof__(head) item_ = (head);                 \
		HASH_CLEAR(hh, head);                            \
		while (item_) {                                  \
			__typeof__(head) next_ = item_->hh.next; \
			release(item_);                          \
			item_ = next_;                           \
		}                                                \
	} while (0)

#endif
