/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions, files and lines at an address of one ELF file. */
#ifndef WAKETOP_SYMBOL_DWARF_NAMES_H
#define WAKETOP_SYMBOL_DWARF_NAMES_H

#include <stdio.h>

#include "symbol/libdw.h"
#include "util/arena.h"

#ifdef HAVE_DW
struct dwarf_names;

/* It lives in `arena`, and borrows the rest. */
struct dwarf_names *dwarf_names_new(struct arena *arena, const struct libdw *dw,
				    Dwfl_Module *module);

/* Writes the lines that reader.h describes. */
void dwarf_names_write(struct dwarf_names *names, Dwarf_Addr address, bool with_lines, FILE *out);
#endif

#endif
