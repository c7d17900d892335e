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
