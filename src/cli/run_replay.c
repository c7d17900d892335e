/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/run_replay.h"

#include <errno.h>
#include <string.h>

#include "cli/reports.h"
#include "cli/say.h"
#include "measure/replay.h"
#include "util/i18n.h"

static const char *option_for_live_runs(const struct options *options)
{
	const struct session_options *session = &options->session;

	if (session->record)
		return "--record";
	if (options->workload)
		return "--workload";
	if (session->sysroot)
		return "--sysroot";
	if (!session->may_fall_back)
		return "--source";
	if (session->instruments.meters.extech)
		return "--extech";
	return session->instruments.meters.sample_seconds > 0 ? "--sample" : NULL;
}

int recording_options_check(const struct options *options, struct error *error)
{
	const char *file = options->replay ? options->replay : options->session.record;

	if (!file || options->command == COMMAND_HELP || options->command == COMMAND_VERSION)
		return 0;
	if (options->command != COMMAND_MEASURE)
		return error_set(
			error, EINVAL,
			_("the options ask for two different jobs; give each its own run"));
	if (options->replay && option_for_live_runs(options))
		return error_set(error, EINVAL,
				 _("--replay shows what was measured before; leave out %s"),
				 option_for_live_runs(options));
	if (!options->replay && strcmp(file, "-") == 0)
		return error_set(
			error, EINVAL,
			_("a recording does not go to standard output; give --record a file"));
	return 0;
}

/* The reports must know whether there is a second window before they get the first. */
static int write_windows(const struct options *options, struct replay *replay,
			 struct reports *reports, struct error *error)
{
	struct result *result = NULL;
	int status = replay_next(replay, &result, error);

	for (uint64_t window = 1; status > 0; window++) {
		struct result *next = NULL;
		struct error problem;

		status = window == options->iterations ? 0 : replay_next(replay, &next, error);
		if (!next && replay_remark(replay))
			judge_break_off(options->session.onlookers.judge, result);
		if ((window == 1 && reports_open(reports, options, status > 0, &problem) < 0) ||
		    reports_write(reports, result, &problem) < 0) {
			*error = problem;
			status = -1;
		}
		result_free(result);
		result = next;
	}
	result_free(result);
	return status;
}

int replay_to_reports(const struct options *options, struct error *error)
{
	const struct replay_options wanted = {
		.window_seconds = options->seconds,
		.command_lines = options->session.instruments.command_lines,
		.onlookers = options->session.onlookers,
	};
	struct replay *replay = replay_open(options->replay, &wanted, error);
	struct reports reports = { 0 };

	if (!replay)
		return -1;

	const int status = write_windows(options, replay, &reports, error);
	if (status == 0 && replay_remark(replay))
		say("%s", replay_remark(replay));
	reports_close(&reports, !options->quiet && status == 0);
	replay_close(replay);
	return status;
}
