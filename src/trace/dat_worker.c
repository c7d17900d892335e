/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/dat_worker.h"

#include <unistd.h>

#ifdef HAVE_TRACECMD

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <trace-cmd.h>

#include "perf/decoder.h"
#include "util/alloc.h"
#include "util/text.h"

/* CPU time that the library may spend without delivering a batch of records. */
#define PATIENCE_SECONDS 10
#define BATCH_RECORDS 16384
#define MAX_BUFFERS 64
#define TASK_SLOTS 1024

struct record_type {
	bool looked_up;
	bool is_stack;
	bool decodable;
	int tracepoint;
	const char *name; /* NULL if the file has no format for it */
};

/* One pass over the file. What it holds is freed by the end of the process. */
struct pass {
	struct survey *survey; /* to be filled in; NULL on the pass that sends the entries */
	FILE *pipe;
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

static const struct record_type *find_type(struct pass *pass, struct tep_record *record)
{
	const uint16_t id = (uint16_t)tep_data_type(pass->formats, record);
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

static void decode(struct pass *pass, struct tep_record *record)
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

static void send_entry(struct pass *pass, const char *name)
{
	struct entry *entry = &pass->entry;
	const struct dat_message message = { entry->head,
					     (uint16_t)strnlen(name, ENTRY_NAME_SIZE - 1),
					     (uint16_t)strlen(entry->text) };

	if (pass->survey) {
		survey_add(pass->survey, &entry->head);
		return;
	}
	fwrite_unlocked(&message, sizeof(message), 1, pass->pipe);
	fwrite_unlocked(name, 1, message.name_length, pass->pipe);
	fwrite_unlocked(entry->text, 1, message.text_length, pass->pipe);
	fwrite_unlocked(entry->events, sizeof(*entry->events), entry->head.event_count, pass->pipe);
	if (ferror_unlocked(pass->pipe))
		_exit(DAT_DAMAGED);
	entry->text[0] = '\0';
}

static int take_record(struct tracecmd_input *buffer, struct tep_record *record, int cpu,
		       void *context)
{
	struct pass *pass = context;
	struct entry_head *head = &pass->entry.head;

	(void)buffer;
	(void)cpu;
	if (record->cpu < 0 || record->cpu >= CPUSET_SIZE)
		_exit(DAT_TOO_MANY_CPUS);
	if (record->size < 0 || record->ts > INT64_MAX)
		_exit(DAT_DAMAGED);
	if (++pass->records % BATCH_RECORDS == 0)
		renew_patience();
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
		return 0;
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
		head->task = find_task(pass, tep_data_pid(pass->formats, record));
		if (type->decodable)
			decode(pass, record);
	}
	send_entry(pass, type->tracepoint < 0 ? type->name : "");
	return 0;
}

static void run_pass(int trace_fd, FILE *pipe, struct survey *survey)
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
	pass->decoder = decoder_new((size_t)tep_get_long_size(pass->formats),
				    tep_is_file_bigendian(pass->formats) != tep_is_bigendian());
	if (tep_get_cpus(pass->formats) > CPUSET_SIZE)
		_exit(DAT_TOO_MANY_CPUS);
	if (tracecmd_iterate_events_multi(buffers, count, take_record, pass) < 0)
		_exit(DAT_DAMAGED);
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
	char buffer[DAT_PIPE_BUFFER_BYTES];
	struct survey survey = { 0 };
	FILE *pipe = fdopen(pipe_fd, "w");

	if (!pipe)
		_exit(DAT_DAMAGED);
	setvbuf(pipe, buffer, _IOFBF, sizeof(buffer));
	keep_quiet();
	run_pass(trace_fd, pipe, &survey);
	fwrite(&survey, sizeof(survey), 1, pipe);
	run_pass(trace_fd, pipe, NULL);
	_exit(fclose(pipe) == 0 ? DAT_DONE : DAT_DAMAGED);
}

#else

void dat_worker_run(int trace_fd, int pipe_fd)
{
	(void)trace_fd;
	(void)pipe_fd;
	_exit(DAT_NO_LIBRARY);
}

#endif
