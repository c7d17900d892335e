/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tui/place.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/alloc.h"

/* How far past the edge a step may jump: a blank line, a title, a note and a header. */
#define LONGEST_STEP 5

static void follow_no_row(struct place *place, bool keeps_line)
{
	string_replace(&place->followed_table, NULL);
	string_replace(&place->followed_row, NULL);
	place->keeps_line = keeps_line;
}

void place_rewind(struct place *place)
{
	follow_no_row(place, false);
	place->viewport = (struct viewport){ 0 };
}

void place_clear(struct place *place)
{
	place_rewind(place);
	for (size_t i = 0; i < place->sorting_count; i++) {
		free(place->sortings[i].table_key);
		free(place->sortings[i].column_key);
	}
	free(place->sortings);
	free(place->detail_id);
	free(place->title);
	*place = (struct place){ 0 };
}

void place_set_sorting(struct place *place, const char *table_key, const char *column_key,
		       bool reversed)
{
	size_t i = 0;

	while (i < place->sorting_count && strcmp(place->sortings[i].table_key, table_key) != 0)
		i++;
	if (i == place->sorting_count) {
		place->sortings = xreallocarray(place->sortings, ++place->sorting_count,
						sizeof(struct sorting));
		place->sortings[i] = (struct sorting){ .table_key = xstrdup(table_key) };
	}
	string_replace(&place->sortings[i].column_key, column_key);
	place->sortings[i].reversed = reversed;
}

void place_sort_page(const struct place *place, const struct page *page)
{
	for (size_t i = 0; i < place->sorting_count; i++) {
		const struct sorting *sorting = &place->sortings[i];
		struct table *table = page_find_table(page, sorting->table_key);

		if (table && table->style == TABLE_LIST)
			table_sort(table, sorting->column_key, sorting->reversed);
	}
}

static int clamp(int value, int lowest, int highest)
{
	return MAX(MIN(value, highest), lowest);
}

static void set_top(struct place *place, const struct sheet *sheet, int top)
{
	place->viewport.top = clamp(top, 0, sheet->line_count - sheet->options.height);
}

static int first_in_view(const struct place *place, const struct sheet *sheet)
{
	return place->viewport.top + (sheet_pinned_line(sheet, place->viewport.top) != NO_LINE);
}

static int last_in_view(const struct place *place, const struct sheet *sheet)
{
	return MIN(place->viewport.top + sheet->options.height, sheet->line_count) - 1;
}

/* The first line that can be selected, going from `from` to `to` in this direction. */
static int find_row(const struct sheet *sheet, int from, int to, int direction)
{
	for (int i = from; i >= 0 && i < sheet->line_count && i * direction <= to * direction;
	     i += direction) {
		if (sheet->lines[i].row)
			return i;
	}
	return NO_LINE;
}

static void put_cursor_near(struct place *place, const struct sheet *sheet, int line)
{
	const int first = first_in_view(place, sheet);
	const int last = last_in_view(place, sheet);
	const int start = clamp(line, first, last);
	const int below = find_row(sheet, start, last, 1);

	place->viewport.cursor = below != NO_LINE ? below : find_row(sheet, start, first, -1);
}

static void reveal(struct place *place, const struct sheet *sheet, int line)
{
	place->viewport.cursor = line;
	set_top(place, sheet, clamp(place->viewport.top, line - sheet->options.height + 1, line));
	if (line < first_in_view(place, sheet))
		place->viewport.top--;
}

const struct line *place_line(const struct place *place, const struct sheet *sheet)
{
	return place->viewport.cursor == NO_LINE ? NULL : &sheet->lines[place->viewport.cursor];
}

static void follow_cursor(struct place *place, const struct sheet *sheet)
{
	const struct line *line = place_line(place, sheet);

	string_replace(&place->followed_table, line ? line->block->table->key : NULL);
	string_replace(&place->followed_row, line ? line->row->id : NULL);
}

void place_settle(struct place *place, const struct sheet *sheet)
{
	for (int i = 0; place->followed_row && i < sheet->line_count; i++) {
		const struct line *line = &sheet->lines[i];

		if (line->row && strcmp(line->row->id, place->followed_row) == 0 &&
		    strcmp(line->block->table->key, place->followed_table) == 0) {
			reveal(place, sheet, i);
			return;
		}
	}
	set_top(place, sheet, place->viewport.top);
	put_cursor_near(place, sheet,
			place->followed_row || place->keeps_line ? place->viewport.cursor : 0);
}

void place_select(struct place *place, const struct sheet *sheet, int line)
{
	reveal(place, sheet, line);
	follow_cursor(place, sheet);
}

void place_keep_line(struct place *place, const struct sheet *sheet, int line)
{
	reveal(place, sheet, line);
	if (line < sheet->options.height)
		place->viewport.top = 0;
	follow_no_row(place, true);
}

void place_scroll(struct place *place, const struct sheet *sheet, int lines, bool carry)
{
	const int cursor =
		place->viewport.cursor == NO_LINE ? place->viewport.top : place->viewport.cursor;

	set_top(place, sheet, place->viewport.top + lines);
	put_cursor_near(place, sheet, cursor + (carry ? lines : 0));
	/* Following a row that nobody chose would drag the view about as its rank changes. */
	if (place->viewport.cursor != cursor)
		follow_no_row(place, true);
}

void place_step(struct place *place, const struct sheet *sheet, int direction)
{
	const int edge = direction > 0 ? last_in_view(place, sheet) : place->viewport.top;
	const int from = place->viewport.cursor == NO_LINE ? edge : place->viewport.cursor;
	const int next =
		find_row(sheet, from + direction, edge + direction * LONGEST_STEP, direction);

	if (next != NO_LINE)
		place_select(place, sheet, next);
	else
		place_scroll(place, sheet, direction, false);
}
