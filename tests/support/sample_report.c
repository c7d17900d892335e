/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes the sample result as a report, with any NAME given to its top process.
 * Usage: sample_report text|html|markdown|json|csv|prometheus CPUS FILE [NAME]
 */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "support/sample_result.h"
#include "util/i18n.h"

int main(int argc, char **argv)
{
	static const char *const names[REPORT_FORMAT_COUNT] = {
		[REPORT_TEXT] = "text", [REPORT_HTML] = "html", [REPORT_MARKDOWN] = "markdown",
		[REPORT_JSON] = "json", [REPORT_CSV] = "csv",	[REPORT_PROMETHEUS] = "prometheus",
	};
	struct report_options options = { .format = REPORT_TEXT };
	struct error error;

	if (argc < 4)
		return 2;
	setlocale(LC_ALL, "");
	setlocale(LC_NUMERIC, "C");
	/* A test may put a catalogue of its own there. */
	bindtextdomain(PACKAGE, "catalogues");
	bind_textdomain_codeset(PACKAGE, "UTF-8");
	textdomain(PACKAGE);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (names[i] && strcmp(names[i], argv[1]) == 0)
			options.format = (enum report_format)i;
	}
	options.path = argv[3];

	struct result *result = sample_result(strtoul(argv[2], NULL, 10));
	if (argc > 4)
		result->consumers[0].process_name = result->consumers[1].process_name = argv[4];

	struct report *report = report_open(&options, &error);
	const bool written = report && report_write(report, result, &error) == 0;
	if (!written)
		fprintf(stderr, "%s\n", error.message);
	report_close(report);
	result_free(result);
	return !written;
}
