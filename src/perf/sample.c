/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "perf/sample.h"

#include <string.h>

#include "sys/cpuset.h"

static const unsigned char *take(const unsigned char *at, void *value, size_t size)
{
	memcpy(value, at, size);
	return at + size;
}

bool sample_parse(const struct perf_event_header *record, uint64_t sample_type,
		  struct sample *sample)
{
	const size_t words = !!(sample_type & PERF_SAMPLE_TID) +
			     !!(sample_type & PERF_SAMPLE_TIME) + !!(sample_type & PERF_SAMPLE_CPU);
	const unsigned char *at = (const unsigned char *)(record + 1);
	uint32_t pair[2];
	uint32_t raw_size;
	const size_t fixed_size = sizeof(*record) + words * sizeof(uint64_t) + sizeof(raw_size);

	if (record->size < fixed_size)
		return false;
	if (sample_type & PERF_SAMPLE_TID) {
		at = take(at, pair, sizeof(pair));
		sample->pid = (int)pair[0];
		sample->tid = (int)pair[1];
	}
	if (sample_type & PERF_SAMPLE_TIME)
		at = take(at, &sample->time, sizeof(sample->time));
	if (sample_type & PERF_SAMPLE_CPU) {
		at = take(at, pair, sizeof(pair));
		if (pair[0] >= CPUSET_SIZE)
			return false;
		sample->cpu = (int)pair[0];
	}
	sample->raw = take(at, &raw_size, sizeof(raw_size));
	sample->raw_size = raw_size;
	return raw_size <= record->size - fixed_size;
}

bool record_time(const struct perf_event_header *record, uint64_t sample_type, uint64_t *time)
{
	const uint64_t before = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	const uint64_t after =
		PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	const int words = record->size / sizeof(*time);
	const int word = record->type == PERF_RECORD_SAMPLE
				 ? 1 + __builtin_popcountll(sample_type & before)
				 : words - 1 - __builtin_popcountll(sample_type & after);

	if (word < 1 || word >= words)
		return false;
	take((const unsigned char *)record + word * sizeof(*time), time, sizeof(*time));
	return true;
}
