/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tui/history.h"

#include <math.h>
#include <sys/param.h>

#include "util/i18n.h"

#define LABEL_WIDTH 8
#define LEVELS 8

struct history_point history_point_of(const struct result *result)
{
	const struct figure rate = figure_per(result->wakeups, result->seconds);

	return (struct history_point){ figure_present(rate), (float)rate.value,
				       (float)result->seconds };
}

void history_add(struct history *history, struct history_point point)
{
	const size_t at = history->count % HISTORY_LENGTH;

	if (!point.present)
		return;
	history->rates[at] = point.rate;
	history->seconds[at] = point.seconds;
	history->count++;
}

static size_t slot_of(const struct history *history, int age)
{
	return (history->count - 1 - age) % HISTORY_LENGTH;
}

/* A round number, so that the scale holds still and a steady rate does not fill the chart. */
static double top_of_scale(double peak)
{
	static const double steps[] = { 1.5, 2, 3, 5, 7.5 };
	const double decade = pow(10, floor(log10(fmax(peak, 10))));

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		if (peak < steps[i] * decade)
			return steps[i] * decade;
	}
	return 10 * decade;
}

static const char *span_label(struct arena *arena, double seconds)
{
	if (seconds < 120)
		return arena_printf(arena, _("-%.0f s"), fmax(seconds, 1));
	if (seconds < 7200)
		return arena_printf(arena, _("-%.0f min"), seconds / 60);
	return arena_printf(arena, _("-%.0f h"), seconds / 3600);
}

static void draw_label(struct pen *pen, const char *label)
{
	pen->x += MAX(LABEL_WIDTH - width_of(label), 0);
	pen_write_within(pen, STYLE_QUIET, label, LABEL_WIDTH);
	pen_write(pen, STYLE_FAINT, pen->canvas->theme.glyphs.axis);
}

void history_draw(const struct history *history, struct pen pen, int rows)
{
	const struct theme *theme = &pen.canvas->theme;
	struct arena *arena = pen.canvas->arena;
	const int width = MIN(pen.right - pen.x - LABEL_WIDTH - 1, HISTORY_LENGTH);
	const int shown = (int)MIN(history->count, (size_t)MAX(width, 0));
	double peak = 0;
	double seconds = 0;

	for (int age = 0; age < shown; age++) {
		peak = fmax(peak, history->rates[slot_of(history, age)]);
		seconds += history->seconds[slot_of(history, age)];
	}
	const double top = top_of_scale(peak);
	for (int row = 0; shown && row < rows; row++, pen.y++) {
		const bool bottom = row == rows - 1;
		struct pen line = pen;
		const char *label = "";

		if (row == 0)
			label = arena_printf(arena, _("%.0f/s"), top);
		else if (bottom)
			label = span_label(arena, seconds);
		draw_label(&line, label);
		pen_repeat(&line, STYLE_FAINT, bottom ? theme->glyphs.track : " ", width - shown);
		for (int age = shown; age-- > 0;) {
			const double share = history->rates[slot_of(history, age)] / top;
			const int level =
				(int)ceil(share * rows * LEVELS) - (rows - 1 - row) * LEVELS;

			pen_repeat(&line, STYLE_ACCENT,
				   theme->glyphs.levels[MAX(MIN(level, LEVELS), 0)], 1);
		}
	}
}
