/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records in words, operands, and damaged programs. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/unit.h"
#include "watch/event_printer.h"
#include "watch/probe_program.h"

struct record {
	uint16_t id;
	uint16_t flags;
	int32_t pid;
	uint64_t a;
	uint64_t b;
};

static const char *printed(struct arena *arena, const char *print, uint64_t a, uint64_t b)
{
	const struct record record = { 7, 0, 1, a, b };
	struct event_printer *printer = event_printer_new();
	const char *format =
		arena_printf(arena,
			     "name: e\nID: 7\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
			     "\tfield:u64 a;\toffset:8;\tsize:8;\tsigned:0;\n"
			     "\tfield:u64 b;\toffset:16;\tsize:8;\tsigned:0;\n\n%s",
			     print);

	assert_int_equal(event_printer_learn(printer, "demo", format), 7);
	const char *text = event_printer_print(printer, arena, &record, sizeof(record));
	event_printer_free(printer);
	return text;
}

TEST(a_record_is_printed_by_its_format_or_by_its_fields_or_in_hex)
{
	struct arena *arena = arena_new();

	assert_string_equal(
		printed(arena, "print fmt: \"%llu/%llu\", REC->a, REC->b / 10\n", 3, 40), "3/4");
	assert_string_equal(printed(arena, "print fmt: \"%s\", ({ novel(REC->a); })\n", 3, 4),
			    "a=3 b=4");
	assert_string_equal(
		printed(arena, "print fmt: \"%llu\", REC->b == 0 ? 0 : (100 * REC->a) / REC->b\n",
			3, 0),
		"a=3 b=0");
	assert_string_equal(
		printed(arena, "print fmt: \"\"\n", 0x0101010101010101, 0xffff888012345678),
		"01 01 01 01 01 01 01 01 xx xx xx xx xx xx xx xx");
	arena_free(arena);
}

TEST(a_kernel_address_becomes_a_tag_and_a_negative_number_stays)
{
	struct arena *arena = arena_new();
	const char *print = "print fmt: \"0x%llx %llx\", REC->a, REC->b\n";
	const char *text = printed(arena, print, 0xffff888012345678, 0xffff888012345678);

	assert_int_equal(strlen(text), strlen("ptr-01234567 ptr-01234567"));
	assert_memory_equal(text, "ptr-", 4);
	assert_memory_equal(text, text + 13, 12);
	assert_string_equal(printed(arena, print, (uint64_t)-100, 0x7ffdab9ecca0),
			    "0xffffffffffffff9c 7ffdab9ecca0");
	arena_free(arena);
}

/* The words of pt_regs: on x86, 4 is bp, 10 ax, 12 dx, 16 ip and 19 sp. */
TEST(operands)
{
	static const struct {
		unsigned machine;
		const char *text;
		const char *meaning;
	} cases[] = {
		{ EM_X86_64, "-4@%eax", "value s4 10 -1*1 >>0 0 " },
		{ EM_X86_64, "1@%dh", "value u1 12 -1*1 >>8 0 " },
		{ EM_X86_64, "8f@%r8", "value f8 9 -1*1 >>0 0 " },
		{ EM_X86_64, "-8@$-5", "value s8 -1 -1*1 >>0 -5 " },
		{ EM_X86_64, "-2@-20(%rbp)", "memory s2 4 -1*1 >>0 -20 " },
		{ EM_X86_64, "8@(%rsp)", "memory u8 19 -1*1 >>0 0 " },
		{ EM_X86_64, "4@0x10(%rax,%rdx,4)", "memory u4 10 12*4 >>0 16 " },
		{ EM_X86_64, "4@8+total(%rip)", "memory u4 16 -1*1 >>0 8 total" },
		{ EM_X86_64, "4@table-4(,%rax,8)", "memory u4 16 10*8 >>0 -4 table" },
		{ EM_AARCH64, "-4@x19", "value s4 19 -1*1 >>0 0 " },
		{ EM_AARCH64, "8@[sp, 24]", "memory u8 31 -1*1 >>0 24 " },
		{ EM_AARCH64, "-4@-3", "value s4 -1 -1*1 >>0 -3 " },
	};
	static const char *const unknown[] = { "",	  "8",		 "8@",
					       "3@%rax",  "8@%xmm0",	 "8@%fs:16",
					       "8@%",	  "8@$.LC0",	 "8@4(%rip)",
					       "8@(%rax", "8@a+b(%rip)", "8@(%rax,%rdx,99)" };
	char symbol[OPERAND_SYMBOL_SIZE];
	char meaning[2 * OPERAND_SYMBOL_SIZE];
	char list[] = " 8@[sp, 24]  -4@x0";
	char *rest = list;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct operand is = operand_parse(cases[i].text, cases[i].machine, symbol);

		snprintf(meaning, sizeof(meaning), "%s %c%u %d %d*%u >>%u %lld %s",
			 (const char *[]){ "unknown", "value", "memory" }[is.place],
			 is.is_float ? 'f' : "us"[is.is_signed], is.size, is.base, is.index,
			 is.scale, is.shift, (long long)is.offset, symbol);
		assert_string_equal(meaning, cases[i].meaning);
	}
	for (size_t i = 0; i < COUNT_OF(unknown); i++)
		assert_int_equal(operand_parse(unknown[i], EM_X86_64, symbol).place,
				 OPERAND_UNKNOWN);
	assert_string_equal(operand_next(&rest), "8@[sp, 24]");
	assert_string_equal(operand_next(&rest), "-4@x0");
	assert_null(operand_next(&rest));
}

static bool wants_all(void *context, const char *name)
{
	(void)context, (void)name;
	return true;
}

/* Returns how many sites it has, or -1 if it was refused in words. */
static int count_sites(const unsigned char *bytes, size_t size)
{
	struct arena *arena = arena_new();
	struct error error = { "" };
	const int fd = memfd_create("program", MFD_CLOEXEC);

	assert_int_equal(write(fd, bytes, size), size);
	const struct usdt_file *file =
		usdt_read(arena, "program", fd, (struct usdt_filter){ wants_all, NULL }, &error);
	const int count = file ? (int)file->site_count : -1;

	assert_true(file || strstr(error.message, "program"));
	for (int i = 0; i < count; i++) {
		assert_true(file->sites[i].offset < size);
		assert_true(probe_hit_layout(&file->sites[i]).size <= 512);
	}
	close(fd);
	arena_free(arena);
	return count;
}

TEST(a_damaged_program_gives_sound_sites_or_an_error)
{
	static unsigned char whole[1 << 20];
	static unsigned char damaged[sizeof(whole)];
	const char *build = getenv("WAKETOP_BUILD");
	char path[4096];
	uint64_t seed = 1;
	int refused = 0;

	snprintf(path, sizeof(path), "%s/examples/phases", build ? build : ".");
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t size = fd < 0 ? -1 : read(fd, whole, sizeof(whole));
	if (fd >= 0)
		close(fd);
	if (size <= 0) {
		print_message("the example needs sys/sdt.h and libelf\n");
		skip();
		return;
	}
	assert_true(count_sites(whole, (size_t)size) >= 7);

	const unsigned char *notes = memmem(whole, (size_t)size, "stapsdt\0", 8);
	/* The ELF and program headers, the notes, and the section headers. */
	const size_t starts[] = { 0, (size_t)(notes - whole) - 256, (size_t)size - 2560 };
	const size_t lengths[] = { 800, 900, 2560 };
	for (int round = 0; round < 3000; round++) {
		const size_t part = (size_t)round % COUNT_OF(starts);

		memcpy(damaged, whole, (size_t)size);
		for (int i = 0; i <= round % 8; i++)
			damaged[starts[part] + random_below(&seed, lengths[part])] =
				(unsigned char)random_below(&seed, 256);
		refused += count_sites(damaged, (size_t)size) < 0;
	}
	assert_in_range(refused, 300, 2700);
	for (int round = 0; round < 100; round++)
		assert_int_equal(count_sites(whole, random_below(&seed, (size_t)size)), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_is_printed_by_its_format_or_by_its_fields_or_in_hex),
		cmocka_unit_test(a_kernel_address_becomes_a_tag_and_a_negative_number_stays),
		cmocka_unit_test(operands),
		cmocka_unit_test(a_damaged_program_gives_sound_sites_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
