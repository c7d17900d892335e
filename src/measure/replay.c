/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "measure/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "measure/import.h"
#include "measure/playback.h"
#include "trace/tape_block.h"
#include "util/alloc.h"
#include "util/i18n.h"

struct replay {
	int fd;
	struct judge *judge; /* borrowed, or NULL */
	struct playback *playback; /* one of these two is NULL */
	struct import *import;
};

static int open_contents(struct replay *replay, const char *path,
			 const struct replay_options *options, struct error *error)
{
	if (tape_is_gzipped(replay->fd))
		return error_set(error, EINVAL,
				 _("%s is a gzipped recording; unpack it with gunzip"), path);
	if (!tape_has_magic(replay->fd)) {
		replay->import = import_open(path, options->window_seconds, error);
		if (replay->import)
			import_watch(replay->import, options->onlookers.timeline);
		return replay->import ? 0 : -EINVAL;
	}
	if (options->window_seconds > 0 && !options->any_windows)
		return error_set(
			error, EINVAL,
			_("%s keeps the windows it was recorded with, since its counters were read only at their ends; leave out --time"),
			path);
	replay->playback = playback_new(replay->fd, path, options->command_lines);
	playback_watch(replay->playback, options->onlookers.timeline);
	return 0;
}

struct replay *replay_open(const char *path, const struct replay_options *options,
			   struct error *error)
{
	/* A FIFO is to be refused, not waited for. */
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0) {
		if (errno == EACCES)
			error_set(
				error, EACCES,
				_("cannot read %s: %s; a recording is private to whoever made it, who can pass it on with chown"),
				path, strerror(EACCES));
		else
			error_set(error, errno,
				  _("cannot read %s: %s; name a recording or a trace"), path,
				  strerror(errno));
		return NULL;
	}

	struct replay *replay = xcalloc(1, sizeof(*replay));
	replay->fd = fd;
	replay->judge = options->onlookers.judge;
	judge_restart(replay->judge);
	if (open_contents(replay, path, options, error) == 0)
		return replay;
	replay_close(replay);
	return NULL;
}

void replay_close(struct replay *replay)
{
	if (!replay)
		return;
	playback_free(replay->playback);
	import_close(replay->import);
	close(replay->fd);
	free(replay);
}

int replay_next(struct replay *replay, struct result **result, struct error *error)
{
	const int status = replay->import ? import_next(replay->import, result, error)
					  : playback_next(replay->playback, result, error);

	if (status > 0)
		judge_window(replay->judge, *result);
	return status;
}

const char *replay_remark(const struct replay *replay)
{
	return replay->playback ? playback_remark(replay->playback) : NULL;
}
