/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/probe_program.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/cpuset.h"

/* A hit is put together on the program's stack. */
#define STACK_BYTES 512
#define LONGEST_TEXT 128
/* One for each word of the stack, 24 for each argument, and 24 more. */
#define MOST_INSTRUCTIONS (STACK_BYTES / 8 + 24 * (USDT_MAX_ARGUMENTS + 1))

enum {
	RESULT = BPF_REG_0,
	ARGUMENT_1 = BPF_REG_1,
	ARGUMENT_2 = BPF_REG_2,
	ARGUMENT_3 = BPF_REG_3,
	ARGUMENT_4 = BPF_REG_4,
	ARGUMENT_5 = BPF_REG_5,
	REGISTERS = BPF_REG_6,
	STACK = BPF_REG_10,
};

struct program {
	struct bpf_insn code[MOST_INSTRUCTIONS];
	size_t count;
	size_t hit_size;
};

bool argument_may_be_text(const struct usdt_site *site, const struct usdt_argument *argument)
{
	const struct operand *operand = &argument->operand;

	if (operand->place == OPERAND_UNKNOWN)
		return false;
	/* A note does not tell a pointer from any other unsigned number of its size. */
	return argument->style == ARGUMENT_STRING ||
	       (argument->style == ARGUMENT_UNDECLARED && !operand->is_signed &&
		!operand->is_float && operand->size == site->file->pointer_size);
}

struct hit_layout probe_hit_layout(const struct usdt_site *site)
{
	const size_t fixed = sizeof(struct probe_hit) + site->argument_count * sizeof(uint64_t);
	size_t texts = 0;

	for (size_t i = 0; i < site->argument_count; i++)
		texts += argument_may_be_text(site, &site->arguments[i]);

	const size_t share = texts ? (STACK_BYTES - fixed) / texts / 8 * 8 : 0;
	const size_t text_size = share < LONGEST_TEXT ? share : LONGEST_TEXT;
	return (struct hit_layout){ fixed + texts * text_size, text_size };
}

static void emit(struct program *program, int code, int to, int from, int offset, int32_t number)
{
	program->code[program->count++] = (struct bpf_insn){ .code = (uint8_t)code,
							     .dst_reg = to & 0xf,
							     .src_reg = from & 0xf,
							     .off = (int16_t)offset,
							     .imm = number };
}

static int on_stack(const struct program *program, size_t offset_in_hit)
{
	return (int)offset_in_hit - (int)program->hit_size;
}

static void with_number(struct program *program, int operation, int to, int32_t number)
{
	emit(program, BPF_ALU64 | operation | BPF_K, to, 0, 0, number);
}

static void with_register(struct program *program, int operation, int to, int from)
{
	emit(program, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

/* `meaning` is 0 for a plain number. */
static void load_wide(struct program *program, int to, int meaning, uint64_t number)
{
	emit(program, BPF_LD | BPF_DW, to, meaning, 0, (int32_t)(uint32_t)number);
	emit(program, 0, 0, 0, 0, (int32_t)(uint32_t)(number >> 32));
}

static void load_saved_register(struct program *program, int to, int word)
{
	emit(program, BPF_LDX | BPF_MEM | BPF_DW, to, REGISTERS, word * (int)sizeof(uint64_t), 0);
}

static void store(struct program *program, int width, size_t offset_in_hit, int from)
{
	emit(program, BPF_STX | BPF_MEM | width, STACK, from, on_stack(program, offset_in_hit), 0);
}

static void point_at(struct program *program, int to, size_t offset_in_hit)
{
	with_register(program, BPF_MOV, to, STACK);
	with_number(program, BPF_ADD, to, on_stack(program, offset_in_hit));
}

static void call(struct program *program, enum bpf_func_id helper)
{
	emit(program, BPF_JMP | BPF_CALL, 0, 0, 0, (int32_t)helper);
}

/* From the address in ARGUMENT_3. */
static void copy_in(struct program *program, enum bpf_func_id helper, size_t offset_in_hit,
		    size_t size)
{
	point_at(program, ARGUMENT_1, offset_in_hit);
	with_number(program, BPF_MOV, ARGUMENT_2, (int32_t)size);
	call(program, helper);
}

static size_t value_offset(size_t index)
{
	return sizeof(struct probe_hit) + index * sizeof(uint64_t);
}

static void fetch_value(struct program *program, const struct operand *operand, size_t index)
{
	load_wide(program, ARGUMENT_3, 0, (uint64_t)operand->offset);
	if (operand->base != NO_REGISTER) {
		load_saved_register(program, RESULT, operand->base);
		with_number(program, BPF_RSH, RESULT, (int32_t)operand->shift);
		with_register(program, BPF_ADD, ARGUMENT_3, RESULT);
	}
	if (operand->index != NO_REGISTER) {
		load_saved_register(program, RESULT, operand->index);
		with_number(program, BPF_MUL, RESULT, (int32_t)operand->scale);
		with_register(program, BPF_ADD, ARGUMENT_3, RESULT);
	}
	if (operand->place == OPERAND_VALUE) {
		store(program, BPF_DW, value_offset(index), ARGUMENT_3);
		return;
	}
	copy_in(program, BPF_FUNC_probe_read_user, value_offset(index), operand->size);
	store(program, BPF_B, offsetof(struct probe_hit, unreadable) + index, RESULT);
}

static void fetch_arguments(struct program *program, const struct usdt_site *site, size_t text_size)
{
	size_t text_offset = value_offset(site->argument_count);

	for (size_t i = 0; i < site->argument_count; i++) {
		const struct usdt_argument *argument = &site->arguments[i];

		if (argument->operand.place != OPERAND_UNKNOWN)
			fetch_value(program, &argument->operand, i);
		if (!argument_may_be_text(site, argument))
			continue;
		emit(program, BPF_LDX | BPF_MEM | BPF_DW, ARGUMENT_3, STACK,
		     on_stack(program, value_offset(i)), 0);
		copy_in(program, BPF_FUNC_probe_read_user_str, text_offset, text_size);
		store(program, BPF_H,
		      offsetof(struct probe_hit, text_lengths) + i * sizeof(int16_t), RESULT);
		text_offset += text_size;
	}
}

static void write_program(struct program *program, const struct usdt_site *site, uint32_t number,
			  int map)
{
	const struct hit_layout layout = probe_hit_layout(site);

	program->hit_size = layout.size;
	with_register(program, BPF_MOV, REGISTERS, ARGUMENT_1);
	with_number(program, BPF_MOV, RESULT, 0);
	for (size_t at = 0; at < layout.size; at += sizeof(uint64_t))
		store(program, BPF_DW, at, RESULT);

	with_number(program, BPF_MOV, RESULT, (int32_t)number);
	store(program, BPF_W, offsetof(struct probe_hit, site), RESULT);
	call(program, BPF_FUNC_get_current_pid_tgid);
	store(program, BPF_DW, offsetof(struct probe_hit, pid_and_tid), RESULT);
	load_saved_register(program, RESULT, operand_program_counter(site->file->machine));
	store(program, BPF_DW, offsetof(struct probe_hit, address), RESULT);
	fetch_arguments(program, site, layout.text_size);

	with_register(program, BPF_MOV, ARGUMENT_1, REGISTERS);
	load_wide(program, ARGUMENT_2, BPF_PSEUDO_MAP_FD, (uint64_t)map);
	load_wide(program, ARGUMENT_3, 0, BPF_F_CURRENT_CPU);
	point_at(program, ARGUMENT_4, 0);
	with_number(program, BPF_MOV, ARGUMENT_5, (int32_t)layout.size);
	call(program, BPF_FUNC_perf_event_output);
	with_number(program, BPF_MOV, RESULT, 0);
	emit(program, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static int bpf(enum bpf_cmd command, union bpf_attr *attributes)
{
	const int result = (int)syscall(SYS_bpf, command, attributes, sizeof(*attributes));

	return result < 0 ? -errno : result;
}

int probe_map_new(void)
{
	union bpf_attr attributes;

	memset(&attributes, 0, sizeof(attributes));
	attributes.map_type = BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	attributes.key_size = attributes.value_size = sizeof(int);
	attributes.max_entries = CPUSET_SIZE;
	return bpf(BPF_MAP_CREATE, &attributes);
}

int probe_map_set(int map, int cpu, int event_fd)
{
	union bpf_attr attributes;

	memset(&attributes, 0, sizeof(attributes));
	attributes.map_fd = (uint32_t)map;
	attributes.key = (uintptr_t)&cpu;
	attributes.value = (uintptr_t)&event_fd;
	return bpf(BPF_MAP_UPDATE_ELEM, &attributes);
}

int probe_program_load(const struct usdt_site *site, uint32_t number, int map)
{
	struct program program = { .count = 0 };
	union bpf_attr attributes;

	write_program(&program, site, number, map);
	memset(&attributes, 0, sizeof(attributes));
	attributes.prog_type = BPF_PROG_TYPE_KPROBE;
	attributes.insns = (uintptr_t)program.code;
	attributes.insn_cnt = (uint32_t)program.count;
	attributes.license = (uintptr_t) "GPL";
	memcpy(attributes.prog_name, "waketop_probe", sizeof("waketop_probe"));
	return bpf(BPF_PROG_LOAD, &attributes);
}
