/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What each command does. The screen's sheet must be up to date. */
#ifndef WAKETOP_TUI_COMMANDS_H
#define WAKETOP_TUI_COMMANDS_H

#include "tui/state.h"

struct screen_request run_action(struct screen *screen, struct action action);

/* A key goes to the prompt if one is open, and else to its binding. */
struct screen_request run_key(struct screen *screen, int key);

#endif
