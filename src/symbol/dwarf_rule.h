/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DWARF's call frame information, as a rule for unwind.h. */
#ifndef WAKETOP_SYMBOL_DWARF_RULE_H
#define WAKETOP_SYMBOL_DWARF_RULE_H

#include "symbol/libdw.h"
#include "symbol/unwind.h"

#ifdef HAVE_DW
/* The rule is unknown where there is none, or where it takes more than a sum and a load. */
struct unwind_rule dwarf_rule_at(const struct libdw *dw, Dwfl_Module *module, Dwarf_Addr address);
#endif

#endif
