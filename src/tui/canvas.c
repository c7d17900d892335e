/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tui/canvas.h"

#include <curses.h>
#include <string.h>
#include <sys/param.h>
#include <unistr.h>
#include <uniwidth.h>
#include <wchar.h>

#include "util/text.h"

void canvas_begin(struct canvas *canvas)
{
	arena_free(canvas->arena);
	canvas->arena = arena_new();
	canvas->hotspots = NULL;
	canvas->hotspot_count = 0;
	getmaxyx(stdscr, canvas->height, canvas->width);
	erase();
}

void canvas_finish(void)
{
	refresh();
}

struct action canvas_action_at(const struct canvas *canvas, int y, int x)
{
	for (size_t i = canvas->hotspot_count; i-- > 0;) {
		const struct hotspot *spot = &canvas->hotspots[i];

		if (spot->y == y && x >= spot->from && x < spot->to)
			return spot->action;
	}
	return (struct action){ .command = COMMAND_NONE };
}

struct pen canvas_pen(struct canvas *canvas, int y, int x)
{
	return (struct pen){ .canvas = canvas, .y = y, .x = x, .right = canvas->width };
}

static void put_character(const struct pen *pen, wchar_t character, int cells)
{
	const bool whole = pen->x >= pen->left && pen->x + cells <= pen->right;
	/* Where the C library reckons another width than our layout did, columns would slip. */
	const bool drawable = pen->canvas->theme.utf8 && wcwidth(character) == cells;

	if (whole && drawable) {
		if (cells || (pen->x > pen->left && pen->x < pen->right))
			mvaddnwstr(pen->y, pen->x, &character, 1);
		return;
	}
	for (int x = MAX(pen->x, pen->left); x < MIN(pen->x + cells, pen->right); x++)
		mvaddch(pen->y, x, whole ? '?' : ' ');
}

static void put_ascii(const struct pen *pen, const char *text, int length)
{
	const int from = MAX(pen->x, pen->left);
	const int to = MIN(pen->x + length, pen->right);

	if (from < to)
		mvaddnstr(pen->y, from, text + (from - pen->x), to - from);
}

static void write_bytes(struct pen *pen, enum style style, const char *text, size_t length)
{
	attrset(pen->canvas->theme.attributes[pen->selected][style]);
	for (const char *end = text + length; text < end;) {
		int plain = 0;
		ucs4_t character;

		while (text + plain < end && (unsigned char)text[plain] < 0x80)
			plain++;
		put_ascii(pen, text, plain);
		pen->x += plain;
		text += plain;
		if (text == end)
			break;
		text += u8_mbtouc(&character, (const uint8_t *)text, end - text);
		const int cells = uc_width(character, "UTF-8");
		put_character(pen, (wchar_t)character, MAX(cells, 0));
		pen->x += MAX(cells, 0);
	}
}

void pen_write(struct pen *pen, enum style style, const char *text)
{
	write_bytes(pen, style, text, strlen(text));
}

void pen_write_within(struct pen *pen, enum style style, const char *text, int width)
{
	if (width <= 0)
		return;
	if (strlen(text) <= (size_t)width || !text[text_fit(text, width)]) {
		pen_write(pen, style, text);
		return;
	}
	write_bytes(pen, style, text, text_fit(text, width - 1));
	pen_write(pen, style, pen->canvas->theme.glyphs.ellipsis);
}

void pen_repeat(struct pen *pen, enum style style, const char *glyph, int count)
{
	const int from = MAX(pen->x, pen->left);
	const int to = MIN(pen->x + count, pen->right);
	const attr_t attributes = pen->canvas->theme.attributes[pen->selected][style];
	ucs4_t character;
	cchar_t cell;

	pen->x += MAX(count, 0);
	if (from >= to)
		return;
	u8_mbtouc(&character, (const uint8_t *)glyph, strlen(glyph));
	setcchar(&cell, (wchar_t[]){ (wchar_t)character, 0 }, attributes & ~A_COLOR,
		 (short)PAIR_NUMBER(attributes), NULL);
	attrset(A_NORMAL);
	mvhline_set(pen->y, from, &cell, to - from);
}

void pen_fill(struct pen pen, enum style style)
{
	pen.x = pen.left;
	pen_repeat(&pen, style, " ", pen.right - pen.left);
}

void pen_mark(const struct pen *pen, int from, struct action action)
{
	struct canvas *canvas = pen->canvas;

	*ARENA_PUSH(canvas->arena, canvas->hotspots, canvas->hotspot_count) =
		(struct hotspot){ pen->y, MAX(from, pen->left), MIN(pen->x, pen->right), action };
}

int width_of(const char *text)
{
	int plain = 0;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	return text[plain] ? plain + (int)text_width(text + plain) : plain;
}
