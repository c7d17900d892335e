/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/dat_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/dat_worker.h"
#include "util/alloc.h"
#include "util/i18n.h"

struct dat_reader {
	const char *path;
	pid_t worker; /* 0 once it is reaped */
	FILE *pipe;
	char buffer[DAT_PIPE_BUFFER_BYTES];
};

static int refuse(const struct dat_reader *reader, int status, struct error *error)
{
	if (status == DAT_NO_LIBRARY)
		return error_set(
			error, ENOTSUP,
			_("%s is a trace.dat, and this waketop was built without libtracecmd; replay the text that trace-cmd report -t -l makes of it"),
			reader->path);
	if (status == DAT_TOO_MANY_CPUS)
		return error_set(
			error, ERANGE,
			_("%s has more than the %d CPUs that can be read; it is probably damaged, so copy it again"),
			reader->path, CPUSET_SIZE);
	return error_set(
		error, EBADMSG,
		_("%s is a trace.dat that is damaged, cut short, or too new for this libtracecmd; copy it again, or replay the text that trace-cmd report makes of it"),
		reader->path);
}

/* After the pipe has run dry. */
static int reap(struct dat_reader *reader)
{
	int status = 0;

	while (reader->worker && waitpid(reader->worker, &status, 0) < 0 && errno == EINTR)
		continue;
	reader->worker = 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : DAT_DAMAGED;
}

static bool receive(struct dat_reader *reader, void *bytes, size_t size)
{
	return !size || fread_unlocked(bytes, size, 1, reader->pipe) == 1;
}

static bool start_worker(struct dat_reader *reader, int fd)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;

	const pid_t worker = fork();
	if (worker == 0) {
		close(ends[0]);
		dat_worker_run(fd, ends[1]);
	}
	close(ends[1]);
	reader->pipe = fdopen(ends[0], "r");
	if (!reader->pipe)
		out_of_memory();
	setvbuf(reader->pipe, reader->buffer, _IOFBF, sizeof(reader->buffer));
	reader->worker = worker > 0 ? worker : 0;
	return worker > 0;
}

struct dat_reader *dat_reader_open(int fd, const char *path, struct survey *survey,
				   struct error *error)
{
	struct dat_reader *reader = xcalloc(1, sizeof(*reader));

	reader->path = path;
	if (!start_worker(reader, fd))
		error_set(error, errno, _("cannot start a process to read %s: %s"), path,
			  strerror(errno));
	else if (!receive(reader, survey, sizeof(*survey)))
		refuse(reader, reap(reader), error);
	else
		return reader;
	dat_reader_close(reader);
	return NULL;
}

void dat_reader_close(struct dat_reader *reader)
{
	if (!reader)
		return;
	if (reader->worker)
		kill(reader->worker, SIGKILL);
	reap(reader);
	if (reader->pipe)
		fclose(reader->pipe);
	free(reader);
}

static bool receive_body(struct dat_reader *reader, const struct dat_message *message,
			 struct entry *entry)
{
	if (message->name_length >= ENTRY_NAME_SIZE || message->text_length >= ENTRY_TEXT_SIZE ||
	    message->head.event_count > ENTRY_MAX_EVENTS ||
	    !receive(reader, entry->name, message->name_length) ||
	    !receive(reader, entry->text, message->text_length) ||
	    !receive(reader, entry->events, message->head.event_count * sizeof(*entry->events)))
		return false;
	entry->head = message->head;
	entry->name[message->name_length] = '\0';
	entry->text[message->text_length] = '\0';
	for (unsigned i = 0; i < entry->head.event_count; i++) {
		if (entry->events[i].text)
			entry->events[i].text = entry->text;
	}
	return true;
}

int dat_reader_next(struct dat_reader *reader, struct entry *entry, struct error *error)
{
	struct dat_message message;

	if (receive(reader, &message, sizeof(message)))
		return receive_body(reader, &message, entry) ? 1
							     : refuse(reader, DAT_DAMAGED, error);

	const int status = reap(reader);
	return status == DAT_DONE ? 0 : refuse(reader, status, error);
}
