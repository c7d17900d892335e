/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <string.h>
#include <sys/param.h>

#include "tui/frame.h"

#define PADDING 2

struct tab {
	const char *label;
	bool active;
};

/* From the fullest to the briefest. */
enum brevity {
	NUMBERED,
	WHOLE,
	FIRST_WORD,
	BRIEFEST = FIRST_WORD,
};

static const char *label_of(struct arena *arena, size_t page, enum brevity brevity)
{
	const char *title = view_page_title(page);

	return brevity == FIRST_WORD ? arena_printf(arena, "%.*s", (int)strcspn(title, " "), title)
				     : title;
}

static int list_tabs(const struct screen *screen, struct tab *tabs, enum brevity brevity)
{
	int count = 0;

	for (size_t page = 0; page < view_page_count(); page++) {
		if (screen_has_tab(screen, page))
			tabs[count++] = (struct tab){ label_of(screen->canvas.arena, page, brevity),
						      page == screen->tab };
	}
	return count;
}

static int tabs_width(const struct tab *tabs, int count, enum brevity brevity)
{
	int width = 0;

	for (int i = 0; i < count; i++)
		width += width_of(tabs[i].label) + PADDING + (brevity == NUMBERED ? 3 : 0);
	return width;
}

static void draw_tab(struct pen *pen, const struct tab *tab, int index, bool numbered)
{
	const enum style style = tab->active ? STYLE_ACTIVE : STYLE_PLAIN;
	const int from = pen->x;

	if (numbered)
		pen_write(pen, tab->active ? style : STYLE_QUIET,
			  arena_printf(pen->canvas->arena, " %d", index + 1));
	pen_write(pen, style, arena_printf(pen->canvas->arena, " %s ", tab->label));
	pen_mark(pen, from, (struct action){ .command = COMMAND_TAB, .argument = index });
	pen->x += numbered;
}

int draw_tabs(struct screen *screen, int y)
{
	struct canvas *canvas = &screen->canvas;
	struct tab *tabs = ARENA_NEW(canvas->arena, struct tab, view_page_count());
	enum brevity brevity = NUMBERED;
	int count = list_tabs(screen, tabs, brevity);
	int active = 0;
	int first = 0;

	if (canvas->height < 3)
		return y;
	while (brevity < BRIEFEST && tabs_width(tabs, count, brevity) > canvas->width)
		count = list_tabs(screen, tabs, ++brevity);
	while (!tabs[active].active)
		active++;

	const bool overflows = tabs_width(tabs, count, brevity) > canvas->width;
	struct pen pen = canvas_pen(canvas, y + (canvas->height >= 30), 0);
	pen.right -= overflows;
	while (overflows && first < active &&
	       tabs_width(tabs + first, active - first + 1, brevity) > pen.right - 1)
		first++;
	if (first)
		pen_write(&pen, STYLE_ACCENT, canvas->theme.glyphs.before);
	for (int i = first; i < count; i++)
		draw_tab(&pen, &tabs[i], i, brevity == NUMBERED);
	if (pen.x > pen.right) {
		pen.x = pen.right++;
		pen_write(&pen, STYLE_ACCENT, canvas->theme.glyphs.beyond);
	}
	return pen.y + 1 + (canvas->height >= 30);
}

int draw_trail(struct screen *screen, int y)
{
	struct canvas *canvas = &screen->canvas;
	const char *beyond = canvas->theme.glyphs.beyond;
	const char *trail = view_page_title(screen->tab);
	struct pen pen = canvas_pen(canvas, y, SHEET_MARGIN);

	if (!screen->detail_count || screen->in_help || canvas->height < 8)
		return y;
	for (size_t i = 0; i < screen->detail_count; i++)
		trail = arena_printf(canvas->arena, "%s %s %s", trail, beyond,
				     screen->details[i].title ? screen->details[i].title : "");
	/* The end of a long trail matters most. */
	pen.left = pen.x;
	pen.x -= MAX(width_of(trail) - (canvas->width - 2 * SHEET_MARGIN), 0);
	pen_write(&pen, STYLE_QUIET, trail);
	pen_mark(&pen, 0, (struct action){ .command = COMMAND_BACK });
	return y + 1;
}
