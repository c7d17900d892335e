/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A budget's verdict in words. */
#ifndef WAKETOP_VIEW_BUDGET_H
#define WAKETOP_VIEW_BUDGET_H

#include "model/budget.h"

/* The figure, and its offenders or the remark. It lives in `arena` and is not yet printable. */
const char *budget_sentence(struct arena *arena, const struct budget_result *budget);

#endif
