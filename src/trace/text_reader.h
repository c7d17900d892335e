/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trace as text: from tracefs, trace-cmd report or perf script, or inside a systrace page. */
#ifndef WAKETOP_TRACE_TEXT_READER_H
#define WAKETOP_TRACE_TEXT_READER_H

#include <zlib.h>

#include "trace/entry.h"
#include "util/error.h"

#define TEXT_MAX_LINE_BYTES 65536

struct text_reader;

/* `file` and `path` are borrowed. */
struct text_reader *text_reader_new(gzFile file, const char *path);
void text_reader_free(struct text_reader *reader);

/* Reads it all, and goes back to the start. Returns 0 or a negative errno value. */
int text_reader_survey(struct text_reader *reader, struct survey *survey, struct error *error);

/* Returns 1, or 0 at the end, or a negative errno value. */
int text_reader_next(struct text_reader *reader, struct entry *entry, struct error *error);

#endif
