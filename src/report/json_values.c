/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report/json.h"

#include <math.h>

#include "util/alloc.h"
#include "util/text.h"

static json_t *put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value) != 0)
		out_of_memory();
	return value;
}

static json_t *push(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value) != 0)
		out_of_memory();
	return value;
}

static json_t *real_value(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *text_value(const char *bytes)
{
	json_t *value = bytes ? json_string(bytes) : json_null();

	if (!value) {
		struct arena *arena = arena_new();

		value = json_string(text_repair(arena, bytes));
		arena_free(arena);
	}
	return value;
}

json_t *put_object(json_t *object, const char *key)
{
	return put(object, key, json_object());
}

json_t *put_array(json_t *object, const char *key)
{
	return put(object, key, json_array());
}

json_t *push_object(json_t *array)
{
	return push(array, json_object());
}

static void put_number(json_t *object, const char *key, struct figure figure, bool whole)
{
	if (!figure_present(figure) || !isfinite(figure.value)) {
		put_null(object, key);
		return;
	}
	put(object, key, whole ? json_integer(llround(figure.value)) : json_real(figure.value));
	if (figure.state == FIGURE_ESTIMATED) {
		json_t *keys = json_object_get(object, "estimated");

		push_text(keys ? keys : put_array(object, "estimated"), key);
	}
}

void put_figure(json_t *object, const char *key, struct figure figure)
{
	put_number(object, key, figure, false);
}

void put_count(json_t *object, const char *key, struct figure figure)
{
	put_number(object, key, figure, true);
}

void put_percent(json_t *object, const char *key, struct figure share)
{
	put_figure(object, key, (struct figure){ share.value * 100, share.state });
}

void put_real(json_t *object, const char *key, double value)
{
	put(object, key, real_value(value));
}

void put_integer(json_t *object, const char *key, json_int_t value)
{
	put(object, key, json_integer(value));
}

void put_id(json_t *object, const char *key, int id)
{
	put(object, key, id < 0 ? json_null() : json_integer(id));
}

void put_bool(json_t *object, const char *key, bool value)
{
	put(object, key, json_boolean(value));
}

void put_null(json_t *object, const char *key)
{
	put(object, key, json_null());
}

void put_text(json_t *object, const char *key, const char *bytes)
{
	put(object, key, text_value(bytes));
}

void push_integer(json_t *array, json_int_t value)
{
	push(array, json_integer(value));
}

void push_real(json_t *array, double value)
{
	push(array, real_value(value));
}

void push_text(json_t *array, const char *bytes)
{
	push(array, text_value(bytes));
}
