/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/usdt_operand.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

#define X86_IP 16
#define ARM64_SP 31
#define ARM64_PC 32

/* In the order of pt_regs, each in its four widths. */
static const char *const x86_registers[] = {
	" r15 r15d r15w r15b ",
	" r14 r14d r14w r14b ",
	" r13 r13d r13w r13b ",
	" r12 r12d r12w r12b ",
	" rbp ebp bp bpl ",
	" rbx ebx bx bl bh ",
	" r11 r11d r11w r11b ",
	" r10 r10d r10w r10b ",
	" r9 r9d r9w r9b ",
	" r8 r8d r8w r8b ",
	" rax eax ax al ah ",
	" rcx ecx cx cl ch ",
	" rdx edx dx dl dh ",
	" rsi esi si sil ",
	" rdi edi di dil ",
	"",
	" rip ",
	"",
	"",
	" rsp esp sp spl ",
};

static bool skip(const char **at, const char *word)
{
	*at += strspn(*at, " ");
	if (!text_starts_with(*at, word))
		return false;
	*at += strlen(word);
	return true;
}

static bool take_number(const char **at, int64_t *number)
{
	char *end;

	*number = (int64_t)strtoull(*at, &end, 0);
	if (end == *at)
		return false;
	*at = end;
	return true;
}

static bool take_x86_register(const char **at, int *word)
{
	char name[8];

	if (!skip(at, "%"))
		return false;
	const size_t length = strspn(*at, "abcdehilprswx0123456789");
	if (length + sizeof("  ") > sizeof(name))
		return false;
	snprintf(name, sizeof(name), " %.*s ", (int)length, *at);
	*at += length;
	for (*word = 0; *word < (int)COUNT_OF(x86_registers); ++*word) {
		if (strstr(x86_registers[*word], name))
			return true;
	}
	return false;
}

/* Numbers and at most one symbol, added up. */
static bool take_displacement(const char **at, struct operand *operand, char *symbol)
{
	while (**at && **at != '(') {
		int64_t number;

		skip(at, "+");
		if (take_number(at, &number)) {
			operand->offset = (int64_t)((uint64_t)operand->offset + (uint64_t)number);
			continue;
		}
		const size_t length = strcspn(*at, "+-(%:@");
		if (symbol[0] || !length || length >= OPERAND_SYMBOL_SIZE)
			return false;
		text_copy(symbol, length + 1, *at);
		*at += length;
	}
	return true;
}

static bool take_x86_address(const char **at, struct operand *operand)
{
	int64_t scale = 1;

	if (**at != ',' && !take_x86_register(at, &operand->base))
		return false;
	if (skip(at, ",") && !take_x86_register(at, &operand->index))
		return false;
	if (skip(at, ",") && (!take_number(at, &scale) || scale < 1 || scale > 8))
		return false;
	operand->scale = (unsigned)scale;
	return skip(at, ")");
}

static enum operand_place parse_x86(const char **at, struct operand *operand, char *symbol)
{
	if (skip(at, "$"))
		return take_number(at, &operand->offset) ? OPERAND_VALUE : OPERAND_UNKNOWN;
	if (**at == '%') {
		if (!take_x86_register(at, &operand->base))
			return OPERAND_UNKNOWN;
		operand->shift = (*at)[-1] == 'h' ? 8 : 0;
		return OPERAND_VALUE;
	}
	if (!take_displacement(at, operand, symbol) ||
	    (skip(at, "(") && !take_x86_address(at, operand)))
		return OPERAND_UNKNOWN;
	if (!symbol[0])
		return operand->base == X86_IP ? OPERAND_UNKNOWN : OPERAND_MEMORY;
	/* A symbol is found from the probe's own address, which takes one of the two registers. */
	if (operand->base != NO_REGISTER && operand->base != X86_IP) {
		if (operand->index != NO_REGISTER)
			return OPERAND_UNKNOWN;
		operand->index = operand->base;
	}
	operand->base = X86_IP;
	return OPERAND_MEMORY;
}

static bool take_arm64_register(const char **at, int *word)
{
	int64_t number;

	if (skip(at, "sp")) {
		*word = ARM64_SP;
		return true;
	}
	if (!(skip(at, "x") || skip(at, "w")) || !isdigit((unsigned char)**at) ||
	    !take_number(at, &number) || number < 0 || number >= ARM64_SP)
		return false;
	*word = (int)number;
	return true;
}

static enum operand_place parse_arm64(const char **at, struct operand *operand)
{
	if (!skip(at, "[")) {
		skip(at, "#");
		return take_number(at, &operand->offset) || take_arm64_register(at, &operand->base)
			       ? OPERAND_VALUE
			       : OPERAND_UNKNOWN;
	}
	if (!take_arm64_register(at, &operand->base))
		return OPERAND_UNKNOWN;
	if (skip(at, ",")) {
		skip(at, "#");
		if (!take_number(at, &operand->offset))
			return OPERAND_UNKNOWN;
	}
	return skip(at, "]") ? OPERAND_MEMORY : OPERAND_UNKNOWN;
}

static bool take_type(const char **at, struct operand *operand)
{
	operand->is_signed = skip(at, "-");
	if (!**at || !strchr("1248", **at))
		return false;
	operand->size = (unsigned)(*(*at)++ - '0');
	operand->is_float = skip(at, "f");
	return skip(at, "@") && **at;
}

struct operand operand_parse(const char *text, unsigned machine, char symbol[OPERAND_SYMBOL_SIZE])
{
	const struct operand unknown = { .base = NO_REGISTER, .index = NO_REGISTER, .scale = 1 };
	struct operand operand = unknown;

	symbol[0] = '\0';
	if (!take_type(&text, &operand))
		return unknown;
	if (machine == EM_X86_64 || machine == EM_386)
		operand.place = parse_x86(&text, &operand, symbol);
	else if (machine == EM_AARCH64)
		operand.place = parse_arm64(&text, &operand);
	return *text || operand.place == OPERAND_UNKNOWN ? unknown : operand;
}

char *operand_next(char **list)
{
	char *start = *list + strspn(*list, " ");
	char *at = start;

	for (bool bracketed = false; *at && (bracketed || *at != ' '); at++) {
		if (strchr("[]()", *at))
			bracketed = *at == '[' || *at == '(';
	}
	*list = at + (*at != '\0');
	*at = '\0';
	return *start ? start : NULL;
}

int operand_program_counter(unsigned machine)
{
	if (machine == EM_X86_64 || machine == EM_386)
		return X86_IP;
	return machine == EM_AARCH64 ? ARM64_PC : NO_REGISTER;
}
