/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a PERF_RECORD_SAMPLE. */
#ifndef WAKETOP_PERF_SAMPLE_H
#define WAKETOP_PERF_SAMPLE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sample {
	uint64_t time;
	int cpu;
	int pid; /* these two as the reader's pid namespace has them; 0 if not sampled */
	int tid;
	const unsigned char *raw; /* the tracepoint's record; borrowed */
	size_t raw_size;
};

/*
 * `record` holds as many bytes as its header says. `sample_type` is RAW with any of TID, TIME and
 * CPU; what it lacks is left as it was. Returns false if the record is cut short.
 */
bool sample_parse(const struct perf_event_header *record, uint64_t sample_type,
		  struct sample *sample);

/* The time of a sample of any type, or of another record with sample_id_all; false if cut short. */
bool record_time(const struct perf_event_header *record, uint64_t sample_type, uint64_t *time);

#endif
