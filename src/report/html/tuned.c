/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What TuneD's powertop2tuned reads. A browser shows no template, and keeps its ids apart. */
#include "report/html/html.h"
#include "report/offers.h"
#include "util/text.h"

static void write_rows(FILE *out, struct offers offers, bool of_wifi)
{
	for (size_t i = 0; i < offers.count; i++) {
		if (text_starts_with(offers.items[i].script, "iw ") != of_wifi)
			continue;
		html_wrap(out, "<tr><td>", offers.items[i].description, "</td>");
		html_wrap(out, "<td>", offers.items[i].script, "</td></tr>\n");
	}
}

/* With each line for iw, it copies all earlier rows into its script. So those lines go first. */
static void write_offers(FILE *out, const char *id, struct offers offers)
{
	fprintf(out, "<div id=\"%s\"><table>\n", id);
	write_rows(out, offers, true);
	write_rows(out, offers, false);
	fputs("</table></div>\n", out);
}

void html_tuned_tables(FILE *out, const struct view *view)
{
	fputs("<template>\n", out);
	write_offers(out, "tuning", offer_tunables(view->arena, &view->result->tuning));
	write_offers(out, "wakeup", offer_wake_sources(view->arena, &view->result->tuning));
	fputs("</template>\n", out);
}
