/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/dat_worker.h"

#include <unistd.h>

#ifdef HAVE_TRACECMD

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <trace-cmd.h>

#include "perf/decoder.h"
#include "perf/field.h"
#include "trace/mapped_pages.h"
#include "util/alloc.h"
#include "util/text.h"

/* CPU time that the library may spend without delivering a round of records. */
#define PATIENCE_SECONDS 10
#define ROUND_RECORDS 32768
#define MAX_BUFFERS 64
#define TASK_SLOTS 1024

/* Every kernel has had these two in the same place. */
static const struct field type_field = { FIELD_INLINE, 0, sizeof(uint16_t) };
static const struct field tid_field = { FIELD_INLINE, 4, sizeof(int32_t) };

struct record_type {
	bool looked_up;
	bool is_stack;
	bool decodable;
	int tracepoint;
	const char *name; /* NULL if the file has no format for it */
};

/* The next record of one CPU. */
struct cursor {
	struct tracecmd_input *buffer;
	int cpu;
	struct tep_record *record;
	uint64_t time;
};

/* One pass over the file. */
struct pass {
	struct survey *survey; /* to be filled in; NULL on the pass that sends the entries */
	int pipe;
	size_t unsent;
	unsigned char outbox[DAT_BATCH_BYTES];
	bool swapped;
	struct tep_handle *formats;
	struct decoder *decoder;
	uint64_t records;
	struct record_type types[UINT16_MAX + 1];
	struct event_task tasks[TASK_SLOTS];
	struct entry entry;
};

static void renew_patience(void)
{
	const struct itimerval patience = { .it_value.tv_sec = PATIENCE_SECONDS };

	setitimer(ITIMER_PROF, &patience, NULL);
}

static uint64_t read_common(const struct pass *pass, const struct tep_record *record,
			    struct field field)
{
	if (record->size < field.offset + field.size)
		_exit(DAT_DAMAGED);
	return field_number(
		&(struct raw_record){ record->data, (size_t)record->size, pass->swapped }, field);
}

static const struct record_type *find_type(struct pass *pass, const struct tep_record *record)
{
	const uint16_t id = (uint16_t)read_common(pass, record, type_field);
	struct record_type *type = &pass->types[id];

	if (type->looked_up)
		return type;

	struct tep_event *format = tep_find_event(pass->formats, id);
	type->looked_up = true;
	if (format) {
		type->name = format->name;
		type->is_stack = entry_is_stack(format->name);
		type->tracepoint = entry_find_tracepoint(format->name);
		type->decodable =
			type->tracepoint >= 0 &&
			decoder_learn(pass->decoder, tracepoint_at((size_t)type->tracepoint),
				      format) >= 0;
	}
	return type;
}

static struct event_task find_task(struct pass *pass, int tid)
{
	struct event_task *task = &pass->tasks[(unsigned)tid % TASK_SLOTS];

	if (task->tid != tid) {
		*task = (struct event_task){ .tid = tid };
		if (tep_is_pid_registered(pass->formats, tid))
			text_copy(task->name, sizeof(task->name),
				  tep_data_comm_from_pid(pass->formats, tid));
	}
	return *task;
}

static void take_event(void *context, struct event *event)
{
	struct pass *pass = context;
	struct entry *entry = &pass->entry;

	if (event->text)
		text_copy(entry->text, sizeof(entry->text), event->text);
	if (tracepoint_at((size_t)entry->head.tracepoint)->shape == SHAPE_CALL &&
	    event->call.function) {
		const char *name = tep_find_function(pass->formats, event->call.function);

		if (name)
			entry_name_function(entry, event, name, strlen(name));
	}
	entry->events[entry->head.event_count++] = *event;
}

static void decode(struct pass *pass, const struct tep_record *record)
{
	const struct sample sample = { .time = record->ts,
				       .cpu = record->cpu,
				       .raw = record->data,
				       .raw_size = (size_t)record->size };
	const struct event_sink sink = { take_event, pass };
	struct decoder_counts *counts = decoder_counts(pass->decoder);

	counts->truncated = 0;
	decoder_decode(pass->decoder, &sample, &sink);
	if (counts->truncated)
		pass->entry.head.kind = ENTRY_DAMAGED;
}

static void send_bytes(int pipe, const void *bytes, size_t size)
{
	if (write(pipe, bytes, size) != (ssize_t)size)
		_exit(DAT_DAMAGED);
}

static void send_batch(struct pass *pass)
{
	if (!pass->unsent)
		return;
	send_bytes(pass->pipe, &pass->unsent, sizeof(pass->unsent));
	send_bytes(pass->pipe, pass->outbox, pass->unsent);
	pass->unsent = 0;
}

static void pack(struct pass *pass, const void *bytes, size_t size)
{
	memcpy(pass->outbox + pass->unsent, bytes, size);
	pass->unsent += size;
}

static void send_entry(struct pass *pass, const char *name)
{
	struct entry *entry = &pass->entry;

	if (pass->survey) {
		survey_add(pass->survey, &entry->head);
		return;
	}

	const struct dat_lengths lengths = { *name ? (uint16_t)strnlen(name, ENTRY_NAME_SIZE - 1)
						   : 0,
					     *entry->text ? (uint16_t)strlen(entry->text) : 0 };
	pack(pass, &entry->head, sizeof(entry->head));
	pack(pass, &lengths, sizeof(lengths));
	if (lengths.name || lengths.text) {
		pack(pass, name, lengths.name);
		pack(pass, entry->text, lengths.text);
	}
	for (unsigned i = 0; i < entry->head.event_count; i++)
		pack(pass, &entry->events[i], sizeof(*entry->events));
	entry->text[0] = '\0';
	if (pass->unsent > sizeof(pass->outbox) - sizeof(*entry) - sizeof(lengths))
		send_batch(pass);
}

static void take_record(struct pass *pass, const struct tep_record *record)
{
	struct entry_head *head = &pass->entry.head;

	if (record->ts > INT64_MAX)
		_exit(DAT_DAMAGED);
	if (++pass->records % ROUND_RECORDS == 0) {
		renew_patience();
		release_mapped_pages(record->data);
	}
	if (record->missed_events) {
		*head = (struct entry_head){ .kind = ENTRY_LOSS,
					     .cpu = record->cpu,
					     .number = record->missed_events > 0
							       ? (uint64_t)record->missed_events
							       : 1 };
		send_entry(pass, "");
	}

	const struct record_type *type = find_type(pass, record);
	if (type->is_stack)
		return;
	/* The file holds the format of every event that was recorded. */
	if (!type->name)
		_exit(DAT_DAMAGED);
	*head = (struct entry_head){ .kind = type->tracepoint < 0 || type->decodable
						     ? ENTRY_RECORD
						     : ENTRY_DAMAGED,
				     .cpu = record->cpu,
				     .time = record->ts,
				     .tracepoint = type->tracepoint };
	if (!pass->survey) {
		head->task = find_task(pass, (int)read_common(pass, record, tid_field));
		if (type->decodable)
			decode(pass, record);
	}
	send_entry(pass, type->tracepoint < 0 ? type->name : "");
}

/* Frees the record that it was at. Returns false after the last. */
static bool advance(struct cursor *cursor)
{
	tracecmd_free_record(cursor->record);
	/* Only errno tells a chunk that would not unpack from the end of the data. */
	errno = 0;
	cursor->record = tracecmd_read_data(cursor->buffer, cursor->cpu);
	if (!cursor->record && errno)
		_exit(DAT_DAMAGED);
	if (cursor->record)
		cursor->time = cursor->record->ts;
	return cursor->record;
}

/* In time order. The library's own iterator keeps every record that it has read. */
static void take_records(struct pass *pass, struct tracecmd_input **buffers, size_t buffer_count)
{
	const int cpus = tep_get_cpus(pass->formats);
	struct cursor *cursors = xcalloc(buffer_count * CPUSET_SIZE, sizeof(*cursors));
	size_t count = 0;

	if (cpus > CPUSET_SIZE)
		_exit(DAT_TOO_MANY_CPUS);
	for (size_t i = 0; i < buffer_count; i++) {
		for (int cpu = 0; cpu < cpus; cpu++) {
			cursors[count] = (struct cursor){ .buffer = buffers[i], .cpu = cpu };
			count += advance(&cursors[count]);
		}
	}
	while (count) {
		size_t first = 0;

		/* A survey needs no order. */
		for (size_t i = 1; i < count && !pass->survey; i++) {
			if (cursors[i].time < cursors[first].time)
				first = i;
		}
		take_record(pass, cursors[first].record);
		if (!advance(&cursors[first]))
			memmove(&cursors[first], &cursors[first + 1],
				(--count - first) * sizeof(*cursors));
	}
	free(cursors);
}

static void run_pass(int trace_fd, int pipe, struct survey *survey)
{
	struct tracecmd_input *buffers[MAX_BUFFERS];
	struct pass *pass = xcalloc(1, sizeof(*pass));
	int count = 1;

	renew_patience();
	lseek(trace_fd, 0, SEEK_SET);
	buffers[0] = tracecmd_open_fd(dup(trace_fd), TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!buffers[0])
		_exit(DAT_DAMAGED);
	for (; count <= tracecmd_buffer_instances(buffers[0]); count++) {
		if (count == MAX_BUFFERS)
			_exit(DAT_DAMAGED);
		buffers[count] = tracecmd_buffer_instance_handle(buffers[0], count - 1);
		if (!buffers[count])
			_exit(DAT_DAMAGED);
	}
	pass->survey = survey;
	pass->pipe = pipe;
	pass->formats = tracecmd_get_tep(buffers[0]);
	pass->swapped = tep_is_file_bigendian(pass->formats) != tep_is_bigendian();
	pass->decoder = decoder_new((size_t)tep_get_long_size(pass->formats), pass->swapped);
	take_records(pass, buffers, (size_t)count);
	send_batch(pass);
	while (count--)
		tracecmd_close(buffers[count]);
	decoder_free(pass->decoder);
	free(pass);
}

/* The library prints its complaints, and its crash is no news for the core dump collector. */
static void keep_quiet(void)
{
	const struct rlimit no_core = { 0, 0 };
	const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	sigset_t none;

	if (null >= 0) {
		dup2(null, STDOUT_FILENO);
		dup2(null, STDERR_FILENO);
	}
	setrlimit(RLIMIT_CORE, &no_core);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

void dat_worker_run(int trace_fd, int pipe_fd)
{
	struct survey survey = { 0 };

	keep_quiet();
	run_pass(trace_fd, pipe_fd, &survey);
	send_bytes(pipe_fd, &survey, sizeof(survey));
	run_pass(trace_fd, pipe_fd, NULL);
	_exit(DAT_DONE);
}

#else

void dat_worker_run(int trace_fd, int pipe_fd)
{
	(void)trace_fd;
	(void)pipe_fd;
	_exit(DAT_NO_LIBRARY);
}

#endif
