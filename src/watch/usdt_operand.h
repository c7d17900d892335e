/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a USDT probe's argument is: an assembler's operand, as in -4@8(%rbp) or 8@[sp, 16]. */
#ifndef WAKETOP_WATCH_USDT_OPERAND_H
#define WAKETOP_WATCH_USDT_OPERAND_H

#include <stdbool.h>
#include <stdint.h>

#define NO_REGISTER (-1)
#define OPERAND_SYMBOL_SIZE 256

enum operand_place {
	OPERAND_UNKNOWN,
	OPERAND_VALUE, /* the sum below is the argument */
	OPERAND_MEMORY, /* it is the argument's address */
};

/* base + index * scale + offset. A register is known by its word in the kernel's pt_regs. */
struct operand {
	enum operand_place place;
	unsigned size; /* 1, 2, 4 or 8 */
	bool is_signed;
	bool is_float;
	int base;
	int index;
	unsigned scale;
	unsigned shift; /* 8 for a register such as %ah */
	int64_t offset;
};

/*
 * `machine` is the ELF file's. If the operand names a symbol, `symbol` gets it, and the caller must
 * add its distance from the probe to the offset.
 */
struct operand operand_parse(const char *text, unsigned machine, char symbol[OPERAND_SYMBOL_SIZE]);

/* Cuts the next operand from a note's list; NULL at its end. */
char *operand_next(char **list);

/* NO_REGISTER if that machine's registers are not known. */
int operand_program_counter(unsigned machine);

#endif
