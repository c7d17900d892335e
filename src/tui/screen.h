/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The full-screen view. It draws results and turns keys into requests; cli/ owns the poll loop. */
#ifndef WAKETOP_TUI_SCREEN_H
#define WAKETOP_TUI_SCREEN_H

#include "model/result.h"
#include "util/error.h"
#include "view/view.h"

struct screen;

struct screen_options {
	struct view_options view;
	double period_seconds;
	bool replaying; /* the user steps through windows, and nothing can be toggled */
};

enum screen_request_kind {
	SCREEN_NOTHING, /* no input is left */
	SCREEN_QUIT, /* also when the terminal is gone */
	SCREEN_REFRESH, /* end the window now */
	SCREEN_SET_PERIOD,
	SCREEN_TOGGLE, /* Enter on a ROW_TOGGLES row */
	SCREEN_GO_TO_WINDOW, /* in a replay */
};

struct screen_request {
	enum screen_request_kind kind;
	double period_seconds;
	const char *row_id; /* the screen's, until its next call */
	size_t window; /* counted from 1; it may lie past the last */
};

/* Takes over the terminal on standard input and output, and draws an empty frame. */
struct screen *screen_open(const struct screen_options *options, struct error *error);
/* Gives the terminal back as it was. */
void screen_close(struct screen *screen);

/* The screen takes the result, and frees it. */
void screen_show(struct screen *screen, struct result *result);

/* In a replay, in place of that: each window is added to the chart once, in order. */
void screen_add_window(struct screen *screen, const struct result *result);
/* `result` is borrowed until the next call. `count` is 0 while the number of windows is unknown. */
void screen_show_window(struct screen *screen, const struct result *result, size_t window,
			size_t count);

/* Handles waiting input without blocking. Call it until it returns SCREEN_NOTHING. */
struct screen_request screen_read_input(struct screen *screen);

/* After SIGWINCH. */
void screen_resize(struct screen *screen);

/* Shows a line, which is copied and may hold any bytes, until the next key. */
void screen_tell(struct screen *screen, enum tone tone, const char *message);

#endif
