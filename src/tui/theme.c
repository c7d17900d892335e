/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tui/theme.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT (-1)
#define SELECTION_BACKGROUND 24

struct colours {
	short foreground;
	short background;
	attr_t attributes;
};

/* Text on the user's own background keeps to their palette, so that light themes work too. */
static const struct look {
	attr_t mono;
	struct colours few; /* of 8 colours */
	struct colours many; /* of 256 */
	short selected; /* of 256, on SELECTION_BACKGROUND */
} looks[STYLE_COUNT] = {
	/* clang-format off */
	[STYLE_PLAIN] = { 0, { DEFAULT, DEFAULT, 0 }, { DEFAULT, DEFAULT, 0 }, 231 },
	[STYLE_QUIET] = { 0, { DEFAULT, DEFAULT, A_DIM }, { 244, DEFAULT, 0 }, 152 },
	[STYLE_STRONG] = { A_BOLD, { DEFAULT, DEFAULT, A_BOLD }, { DEFAULT, DEFAULT, A_BOLD }, 231 },
	[STYLE_GOOD] = { 0, { COLOR_GREEN, DEFAULT, 0 }, { COLOR_GREEN, DEFAULT, 0 }, 120 },
	[STYLE_WARNING] = { 0, { COLOR_YELLOW, DEFAULT, 0 }, { COLOR_YELLOW, DEFAULT, 0 }, 222 },
	[STYLE_BAD] = { A_BOLD, { COLOR_RED, DEFAULT, A_BOLD }, { COLOR_RED, DEFAULT, A_BOLD }, 217 },
	[STYLE_ACCENT] = { 0, { COLOR_CYAN, DEFAULT, 0 }, { COLOR_CYAN, DEFAULT, 0 }, 123 },
	[STYLE_TITLE] = { A_BOLD, { COLOR_CYAN, DEFAULT, A_BOLD }, { COLOR_CYAN, DEFAULT, A_BOLD }, 123 },
	[STYLE_FAINT] = { 0, { DEFAULT, DEFAULT, A_DIM }, { 240, DEFAULT, 0 }, 67 },
	[STYLE_HEADING] = { A_UNDERLINE, { COLOR_BLACK, COLOR_GREEN, 0 }, { 252, 237, 0 }, 231 },
	[STYLE_SORTED] = { A_UNDERLINE | A_BOLD, { COLOR_BLACK, COLOR_CYAN, 0 }, { 123, 237, A_BOLD }, 231 },
	[STYLE_BAR] = { 0, { DEFAULT, DEFAULT, 0 }, { 250, 236, 0 }, 231 },
	[STYLE_KEY] = { A_BOLD, { COLOR_CYAN, DEFAULT, A_BOLD }, { 123, 236, A_BOLD }, 231 },
	[STYLE_ACTIVE] = { A_REVERSE, { COLOR_BLACK, COLOR_CYAN, 0 }, { 16, 80, A_BOLD }, 231 },
	[STYLE_ALERT] = { A_REVERSE | A_BOLD, { COLOR_BLACK, COLOR_YELLOW, 0 }, { 16, 221, A_BOLD }, 231 },
	/* clang-format on */
};

static const struct glyphs unicode_glyphs = {
	.rule = "─",
	.bar = "■",
	.track = "·",
	.thumb = "┃",
	.axis = "│",
	.ellipsis = "…",
	.falling = "▾",
	.rising = "▴",
	.before = "‹",
	.beyond = "›",
	.dot = "·",
	.levels = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
};

static const struct glyphs ascii_glyphs = {
	.rule = "-",
	.bar = "|",
	.track = ".",
	.thumb = "#",
	.axis = "|",
	.ellipsis = "~",
	.falling = "-",
	.rising = "+",
	.before = "<",
	.beyond = ">",
	.dot = "-",
	.levels = { " ", "_", "_", ".", ".", ":", ":", "|", "|" },
};

static bool start_colours(void)
{
	const char *refused = getenv("NO_COLOR");

	return !(refused && refused[0]) && has_colors() && start_color() == OK &&
	       use_default_colors() == OK;
}

static attr_t define_pair(int pair, struct colours colours)
{
	/* Pair 0 is that of the blanks, so no escape sequence need stand between it and them. */
	if (colours.foreground == DEFAULT && colours.background == DEFAULT)
		return colours.attributes;
	init_pair((short)pair, colours.foreground, colours.background);
	return COLOR_PAIR(pair) | colours.attributes;
}

void theme_init(struct theme *theme)
{
	const bool coloured = start_colours();

	theme->utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	/* The fonts of the Linux console lack the partial blocks. */
	theme->ascii = !theme->utf8 || strcmp(termname(), "linux") == 0;
	theme->glyphs = theme->ascii ? ascii_glyphs : unicode_glyphs;
	for (int i = 0; i < STYLE_COUNT; i++) {
		const struct look *look = &looks[i];
		struct colours normal = look->few;
		struct colours selected = { COLOR_BLACK, COLOR_CYAN, 0 };

		if (COLORS >= 256) {
			normal = look->many;
			selected = (struct colours){ look->selected, SELECTION_BACKGROUND,
						     normal.attributes };
		}
		theme->attributes[false][i] = coloured ? define_pair(1 + i, normal) : look->mono;
		theme->attributes[true][i] =
			coloured ? define_pair(1 + STYLE_COUNT + i, selected) : A_REVERSE;
	}
}

enum style style_of_tone(enum tone tone)
{
	static const enum style styles[] = {
		[TONE_PLAIN] = STYLE_PLAIN,	[TONE_QUIET] = STYLE_QUIET,
		[TONE_STRONG] = STYLE_STRONG,	[TONE_GOOD] = STYLE_GOOD,
		[TONE_WARNING] = STYLE_WARNING, [TONE_BAD] = STYLE_BAD,
	};

	return styles[tone];
}
