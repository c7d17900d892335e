/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of the CSV report. Its titles, headers and number formats are those that parsers of
 * PowerTOP 2.14 and 2.15 expect, so none of them is translated.
 */
#ifndef WAKETOP_REPORT_CSV_CSV_H
#define WAKETOP_REPORT_CSV_CSV_H

#include <stdio.h>

#include "view/view.h"

#define CSV_RULE "____________________________________________________________________\n"

void csv_section(FILE *out, const char *title);

/* Any bytes, or NULL, as a cell that cannot end early or start a formula. */
const char *csv_text(struct arena *arena, const char *bytes);

/* These give an empty cell for an absent figure. */
const char *csv_rate(struct arena *arena, struct figure per_second);
const char *csv_percent(struct arena *arena, struct figure share);
const char *csv_watts(struct arena *arena, struct figure watts);

typedef void csv_part(FILE *out, const struct view *view);

csv_part csv_top_consumers;
csv_part csv_idle_states;
csv_part csv_frequencies;
csv_part csv_software;
csv_part csv_devices;
csv_part csv_tuning;
/* waketop's own tables, after all of PowerTOP's. */
csv_part csv_extras;

#endif
