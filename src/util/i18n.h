/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Message catalogue shorthands. Every string in the program is UTF-8, whatever the locale. */
#ifndef WAKETOP_UTIL_I18N_H
#define WAKETOP_UTIL_I18N_H

#include <libintl.h>

#define _(text) gettext(text)
#define N_(text) text
#define P_(one, many, count) ngettext(one, many, count)

#endif
