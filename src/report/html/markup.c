/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report/html/html.h"

void html_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<')
			fputs("&lt;", out);
		else if (*text == '>')
			fputs("&gt;", out);
		else if (*text == '&')
			fputs("&amp;", out);
		else if (*text == '"')
			fputs("&quot;", out);
		else
			fputc(*text, out);
	}
}

void html_wrap(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	html_text(out, text);
	fputs(after, out);
}

void html_open_card(FILE *out, const char *key, const char *title, const char *note)
{
	html_wrap(out, "<div class=\"card\" data-key=\"", key, "\">\n");
	html_wrap(out, "<h3>", title, "</h3>\n");
	if (note)
		html_wrap(out, "<p class=\"note\">", note, "</p>\n");
}

void html_close_card(FILE *out)
{
	fputs("</div>\n", out);
}
