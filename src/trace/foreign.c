/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/foreign.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/dat_reader.h"
#include "trace/gzip_error.h"
#include "trace/lookalike.h"
#include "trace/text_reader.h"
#include "util/alloc.h"
#include "util/i18n.h"
#include "util/text.h"

#define DAT_MAGIC "\x17\x08\x44tracing"
#define SNIFF_BYTES 512
#define COPY_BYTES 65536

struct foreign {
	char *path;
	int fd; /* belongs to `file` */
	gzFile file;
	struct text_reader *text; /* one of these two is NULL */
	struct dat_reader *dat;
};

static int open_file(struct foreign *foreign, struct error *error)
{
	struct stat status;

	foreign->fd = open(foreign->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (foreign->fd < 0)
		return error_set(error, errno, _("cannot read %s: %s"), foreign->path,
				 strerror(errno));
	foreign->file = gzdopen(foreign->fd, "r");
	if (!foreign->file)
		out_of_memory();
	gzbuffer(foreign->file, COPY_BYTES);
	if (fstat(foreign->fd, &status) < 0 || !S_ISREG(status.st_mode))
		return error_set(
			error, EINVAL,
			_("%s is no regular file; a trace is read twice, so save it to a file and name that"),
			foreign->path);
	return 0;
}

static int refuse_copy(const struct foreign *foreign, struct error *error)
{
	return error_set(error, EIO,
			 _("cannot unpack %s into a temporary file: %s; unpack it with gunzip"),
			 foreign->path, strerror(errno));
}

static int unpack(const struct foreign *foreign, FILE *copy, struct error *error)
{
	char bytes[COPY_BYTES];

	gzrewind(foreign->file);
	for (int length; (length = gzread(foreign->file, bytes, sizeof(bytes))) > 0;) {
		if (fwrite(bytes, (size_t)length, 1, copy) != 1 || fflush(copy) != 0)
			return refuse_copy(foreign, error);
	}
	return gzip_error(foreign->file, foreign->path, error);
}

/* libtracecmd seeks in the file, so a gzipped one is unpacked first. */
static int open_dat(struct foreign *foreign, struct survey *survey, struct error *error)
{
	FILE *copy = NULL;
	int status = 0;

	if (!gzdirect(foreign->file)) {
		copy = tmpfile();
		status = copy ? unpack(foreign, copy, error) : refuse_copy(foreign, error);
	}
	if (status == 0)
		foreign->dat = dat_reader_open(copy ? fileno(copy) : foreign->fd, foreign->path,
					       survey, error);
	if (copy)
		fclose(copy);
	return foreign->dat ? 0 : -EINVAL;
}

static int refuse_perf_data(const struct foreign *foreign, struct error *error)
{
	/* The line is made to be pasted, so a name that a shell would act on stays out of it. */
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+,./-";
	const char *word = foreign->path[strspn(foreign->path, plain)] ? "FILE" : foreign->path;
	const bool packed = !gzdirect(foreign->file);
	char *unpacking = packed ? xasprintf("zcat <%s >unpacked.data && ", word) : xstrdup("");

	error_set(
		error, EINVAL,
		_("%s is a perf.data file; replay the text that this makes of it: %sperf script -f --ns -F +pid --show-lost-events -i %s >trace.txt"),
		foreign->path, unpacking, packed ? "unpacked.data" : word);
	free(unpacking);
	return -EINVAL;
}

static int refuse_unknown(const struct foreign *foreign, struct error *error)
{
	return error_set(
		error, EINVAL,
		_("%s is no recording and no trace with events; name one from --record, a trace.dat, or the text of tracefs, trace-cmd report, perf script or systrace"),
		foreign->path);
}

static int open_contents(struct foreign *foreign, struct survey *survey, struct error *error)
{
	char start[SNIFF_BYTES + 1] = "";
	const int length = gzread(foreign->file, start, SNIFF_BYTES);

	if (length < 0)
		return gzip_error(foreign->file, foreign->path, error);
	if (text_starts_with(start, DAT_MAGIC))
		return open_dat(foreign, survey, error);
	if (text_starts_with(start, "PERFILE2") || text_starts_with(start, "2ELIFREP"))
		return refuse_perf_data(foreign, error);

	const char *advice = lookalike_advice(start, (size_t)length);
	if (strlen(start) == (size_t)length) {
		foreign->text = text_reader_new(foreign->file, foreign->path);

		const int status = text_reader_survey(foreign->text, survey, error);
		/* A line that is too long for a trace may only show that it is something else. */
		if (survey->records || (status < 0 && !advice))
			return status;
	}

	return advice ? error_set(error, EINVAL, "%s: %s", foreign->path, advice)
		      : refuse_unknown(foreign, error);
}

struct foreign *foreign_open(const char *path, struct survey *survey, struct error *error)
{
	struct foreign *foreign = xcalloc(1, sizeof(*foreign));

	*survey = (struct survey){ 0 };
	foreign->path = xstrdup(path);
	if (open_file(foreign, error) == 0 && open_contents(foreign, survey, error) == 0) {
		if (survey->records)
			return foreign;
		refuse_unknown(foreign, error);
	}
	foreign_close(foreign);
	return NULL;
}

void foreign_close(struct foreign *foreign)
{
	if (!foreign)
		return;
	dat_reader_close(foreign->dat);
	text_reader_free(foreign->text);
	if (foreign->file)
		gzclose(foreign->file);
	free(foreign->path);
	free(foreign);
}

int foreign_next(struct foreign *foreign, struct entry *entry, struct error *error)
{
	return foreign->dat ? dat_reader_next(foreign->dat, entry, error)
			    : text_reader_next(foreign->text, entry, error);
}
