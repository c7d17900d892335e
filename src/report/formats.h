/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The formats behind report.h. Each writes one window to a stream in memory. */
#ifndef WAKETOP_REPORT_FORMATS_H
#define WAKETOP_REPORT_FORMATS_H

#include <stdio.h>

#include "view/view.h"

typedef void renderer(FILE *out, const struct view *view);

renderer render_text;
renderer render_html;
renderer render_markdown;
renderer render_json;
renderer render_folded;
renderer render_folded_cpu;
renderer render_csv;

/* One page by itself. */
void render_text_page(FILE *out, const struct page *page);

#endif
