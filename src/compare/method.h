/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a window came by a figure. Figures that were had in different ways are not compared. */
#ifndef WAKETOP_COMPARE_METHOD_H
#define WAKETOP_COMPARE_METHOD_H

#include "model/comparison.h"
#include "model/result.h"

/* Equal strings for the same way, in `arena`; NULL if the window lacks the figure. */
const char *method_of(struct arena *arena, const struct result *result, enum metric metric);

#endif
