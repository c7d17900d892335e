/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/tuning_options.h"

#include <errno.h>

#include "cli/options.h"
#include "util/i18n.h"

int tuning_options_select(struct tuning_options *options, bool includes, const char *patterns,
			  struct error *error)
{
	if (options->selecting_count == MAX_SELECTING_OPTIONS)
		return error_set(
			error, E2BIG,
			_("more than %d of --exclude and --include; join patterns with commas"),
			MAX_SELECTING_OPTIONS);
	options->selecting[options->selecting_count++] =
		(struct selecting_option){ patterns, includes };
	return 0;
}

int tuning_options_settle(struct options *options, struct error *error)
{
	const enum command command = options->command;

	if (!options->also_tune || command == COMMAND_CALIBRATE)
		return 0;
	if (command == COMMAND_MEASURE && options_want_reports(options))
		return 0;
	options->also_tune = false;
	if (command == COMMAND_MEASURE)
		options->command = COMMAND_AUTO_TUNE;
	else if (command != COMMAND_HELP && command != COMMAND_VERSION)
		return error_set(
			error, EINVAL,
			_("the options ask for two different jobs; give each its own run"));
	return 0;
}

/* Tuning prints what it changed, and comes only once the reports are done. */
static bool reports_obstruct_tuning(const struct options *options)
{
	for (enum report_format format = 0; format < REPORT_FORMAT_COUNT; format++) {
		if (report_goes_to_stdout(options, format))
			return true;
	}
	return options->replay || options->reports[REPORT_PROMETHEUS].wanted;
}

int tuning_options_check(const struct options *options, struct error *error)
{
	const enum command command = options->also_tune ? COMMAND_AUTO_TUNE : options->command;
	const bool writes = command == COMMAND_AUTO_TUNE || command == COMMAND_UNDO;
	const bool selects = command == COMMAND_AUTO_TUNE || command == COMMAND_AUTO_TUNE_DUMP;

	if (command == COMMAND_HELP || command == COMMAND_VERSION)
		return 0;
	for (size_t i = 0; i < options->tuning.selecting_count && !selects; i++) {
		if (options->tuning.selecting[i].includes)
			return error_set(error, EINVAL,
					 _("--include goes with --auto-tune or --auto-tune-dump"));
		if (command != COMMAND_CALIBRATE)
			return error_set(
				error, EINVAL,
				_("--exclude goes with --auto-tune, --auto-tune-dump or --calibrate"));
	}
	if (options->also_tune
		    ? reports_obstruct_tuning(options)
		    : (writes || selects) && (options_want_reports(options) || options->workload))
		return error_set(error, EINVAL,
				 _("tuning does not measure; ask for the report in a second run"));
	if (writes && options->session.sysroot)
		return error_set(
			error, EINVAL,
			_("a captured tree is never changed; leave out --sysroot, or use --auto-tune-dump"));
	return 0;
}
