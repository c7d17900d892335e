/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report/report.h"

#include <stdlib.h>

#include "report/destination.h"
#include "report/formats.h"
#include "util/alloc.h"

static const struct format {
	renderer *render;
	const char *default_path;
	bool one_window_per_file;
} formats[REPORT_FORMAT_COUNT] = {
	[REPORT_TEXT] = { render_text, "-", false },
	[REPORT_HTML] = { render_html, "waketop.html", true },
	[REPORT_MARKDOWN] = { render_markdown, "waketop.md", true },
	[REPORT_JSON] = { render_json, "waketop.json", false },
};

struct report {
	const struct format *format;
	struct view_options view;
	struct destination *destination;
};

const char *report_default_path(enum report_format format)
{
	return formats[format].default_path;
}

struct report *report_open(const struct report_options *options, struct error *error)
{
	const struct format *format = &formats[options->format];
	enum destination_use use = DESTINATION_ONCE;

	if (options->several_windows)
		use = format->one_window_per_file ? DESTINATION_SERIES : DESTINATION_STREAM;
	struct destination *destination =
		destination_open(options->path ? options->path : format->default_path, use, error);
	if (!destination)
		return NULL;

	struct report *report = xcalloc(1, sizeof(*report));
	*report = (struct report){ format, options->view, destination };
	return report;
}

int report_write(struct report *report, const struct result *result, struct error *error)
{
	const struct view view = { .arena = arena_new(),
				   .result = result,
				   .options = report->view };
	char *bytes = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&bytes, &size);

	if (!out)
		out_of_memory();
	report->format->render(out, &view);
	if (ferror(out) || fclose(out) != 0)
		out_of_memory();
	arena_free(view.arena);

	const int status =
		destination_write(report->destination, bytes, size, result->started, error);
	free(bytes);
	return status;
}

const char *report_last_path(const struct report *report)
{
	return destination_last_path(report->destination);
}

void report_close(struct report *report)
{
	if (!report)
		return;
	destination_close(report->destination);
	free(report);
}
