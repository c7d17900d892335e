/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/usdt.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/i18n.h"

static const struct usdt_segment *find_segment(const struct usdt_file *file, uint64_t address)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const struct usdt_segment *segment = &file->segments[i];

		if (address >= segment->address && address - segment->address < segment->size)
			return segment;
	}
	return NULL;
}

size_t usdt_read_constant(const struct usdt_file *file, uint64_t address, char *bytes, size_t size)
{
	const struct usdt_segment *segment = find_segment(file, address);

	if (!segment || (segment->flags & PF_W))
		return 0;
	const uint64_t skipped = address - segment->address;
	const uint64_t left = segment->size - skipped;
	const ssize_t got = pread(file->fd, bytes, left < size ? left : size,
				  (off_t)(segment->offset + skipped));

	return got < 0 ? 0 : (size_t)got;
}

#ifdef HAVE_ELF

#include <gelf.h>

#include "util/hash.h"

#define STAPSDT_NOTE_TYPE 3
#define CLASS_NOTE_TYPE 1
#define INSTANCE_NOTE_TYPE 2

/* By PROVIDER:NAME: a class's fields, an instance's class, or a symbol's address. */
struct named {
	const char *text;
	uint64_t address;
	bool ambiguous;
	UT_hash_handle hh;
};

struct reader {
	struct arena *arena;
	Elf *elf;
	struct usdt_file *file;
	struct usdt_filter filter;
	struct error *error;
	uint64_t base; /* of .stapsdt.base, which tells how far the file was moved; 0 if unknown */
	struct named *classes;
	struct named *instances;
	struct named *symbols;
	bool has_read_symbols;
};

struct note_body {
	const char *at;
	const char *end;
};

typedef int note_reader(struct reader *reader, unsigned type, struct note_body body);

static int refuse_damage(const struct reader *reader)
{
	return error_set(reader->error, ENOEXEC,
			 _("%s is damaged or cut short; build or install it again"),
			 reader->file->path);
}

static bool runs_here(const GElf_Ehdr *header)
{
#if defined(__x86_64__)
	const bool native = header->e_machine == EM_X86_64 || header->e_machine == EM_386;
#elif defined(__aarch64__)
	const bool native = header->e_machine == EM_AARCH64;
#else
	const bool native = false;
#endif
	return native && header->e_ident[EI_DATA] == ELFDATA2LSB;
}

static struct named *find_named(struct named *table, const char *name)
{
	struct named *named;

	HASH_FIND_STR(table, name, named);
	return named;
}

static void add_named(struct reader *reader, struct named **table, const char *name,
		      const char *text, uint64_t address)
{
	struct named *named = find_named(*table, name);

	if (named) {
		named->ambiguous |= named->address != address || strcmp(named->text, text) != 0;
		return;
	}
	named = ARENA_NEW(reader->arena, struct named, 1);
	named->text = text;
	named->address = address;
	HASH_ADD_KEYPTR(hh, *table, name, strlen(name), named);
}

static void read_symbols(struct reader *reader)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	reader->has_read_symbols = true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			const char *name = elf_strptr(reader->elf, header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx != SHN_UNDEF &&
			    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
				add_named(reader, &reader->symbols, name, "", symbol.st_value);
		}
	}
}

static struct operand read_operand(struct reader *reader, const char *text, uint64_t site)
{
	char name[OPERAND_SYMBOL_SIZE];
	struct operand operand = operand_parse(text, reader->file->machine, name);

	if (!name[0] || operand.place == OPERAND_UNKNOWN)
		return operand;
	if (!reader->has_read_symbols)
		read_symbols(reader);

	const struct named *symbol = find_named(reader->symbols, name);
	if (symbol && !symbol->ambiguous)
		operand.offset = (int64_t)((uint64_t)operand.offset + symbol->address - site);
	else
		operand.place = OPERAND_UNKNOWN;
	return operand;
}

/* A class's fields read "d:id s:path". One that does not fit the probe is another's. */
static void name_arguments(const struct reader *reader, struct usdt_site *site)
{
	const struct named *instance = find_named(reader->instances, site->name);
	const struct named *class = instance && !instance->ambiguous
					    ? find_named(reader->classes, instance->text)
					    : NULL;
	char *fields[USDT_MAX_ARGUMENTS];
	size_t count = 0;

	if (!class || class->ambiguous)
		return;
	char *list = arena_strdup(reader->arena, class->text);
	for (char *field; count < COUNT_OF(fields) && (field = operand_next(&list));) {
		if (field[1] != ':')
			return;
		fields[count++] = field;
	}
	for (size_t i = 0; count == site->argument_count && i < count; i++) {
		site->arguments[i].name = fields[i] + 2;
		site->arguments[i].style = fields[i][0] == 's'	 ? ARGUMENT_STRING
					   : fields[i][0] == 'x' ? ARGUMENT_HEX
								 : ARGUMENT_NUMBER;
	}
}

static const char *take_text(struct note_body *body)
{
	const char *text = body->at;
	const char *end = memchr(text, '\0', (size_t)(body->end - text));

	if (end)
		body->at = end + 1;
	return end ? text : NULL;
}

static int read_declaration(struct reader *reader, unsigned type, struct note_body body)
{
	const char *name = take_text(&body);
	const char *text = take_text(&body);

	if (name && text && (type == CLASS_NOTE_TYPE || type == INSTANCE_NOTE_TYPE))
		add_named(reader, type == CLASS_NOTE_TYPE ? &reader->classes : &reader->instances,
			  name, text, 0);
	return 0;
}

/* A breakpoint anywhere else could break every process that runs the file. */
static bool is_no_op(const struct usdt_file *file, uint64_t offset)
{
	const bool is_arm = file->machine == EM_AARCH64;
	const char *no_op = is_arm ? "\x1f\x20\x03\xd5" : "\x90";
	const size_t length = strlen(no_op);
	char code[4];

	return pread(file->fd, code, length, (off_t)offset) == (ssize_t)length &&
	       memcmp(code, no_op, length) == 0;
}

/* 0 unless a segment with that flag holds it. */
static uint64_t offset_of(const struct usdt_file *file, uint64_t address, uint32_t flag)
{
	const struct usdt_segment *segment = find_segment(file, address);

	return segment && (segment->flags & flag) ? segment->offset + (address - segment->address)
						  : 0;
}

static void read_arguments(struct reader *reader, struct usdt_site *site, const char *operands)
{
	char *list = arena_strdup(reader->arena, operands);

	for (const char *text;
	     site->argument_count < USDT_MAX_ARGUMENTS && (text = operand_next(&list));)
		ARENA_PUSH(reader->arena, site->arguments, site->argument_count)->operand =
			read_operand(reader, text, site->address);
	name_arguments(reader, site);
}

static int read_site(struct reader *reader, unsigned type, struct note_body body)
{
	enum {
		PROBE,
		BASE,
		SEMAPHORE,
		ADDRESS_COUNT
	};
	struct usdt_file *file = reader->file;
	uint64_t addresses[ADDRESS_COUNT] = { 0 };

	if (type != STAPSDT_NOTE_TYPE)
		return 0;
	if ((size_t)(body.end - body.at) < ADDRESS_COUNT * file->pointer_size)
		return refuse_damage(reader);
	for (size_t i = 0; i < ADDRESS_COUNT; i++, body.at += file->pointer_size)
		memcpy(&addresses[i], body.at, file->pointer_size);

	const char *provider = take_text(&body);
	const char *name = take_text(&body);
	const char *operands = take_text(&body);
	if (!provider || !name || !operands)
		return refuse_damage(reader);

	const uint64_t moved = reader->base && addresses[BASE] ? reader->base - addresses[BASE] : 0;
	struct usdt_site site = { .file = file,
				  .name = arena_printf(reader->arena, "%s:%s", provider, name),
				  .address = addresses[PROBE] + moved };
	/* The linker leaves the notes of the code that it discards, with no address. */
	if (!addresses[PROBE] || !reader->filter.wants(reader->filter.context, site.name))
		return 0;
	site.offset = offset_of(file, site.address, PF_X);
	if (addresses[SEMAPHORE])
		site.semaphore = offset_of(file, addresses[SEMAPHORE] + moved, PF_W);
	if (!site.offset || !is_no_op(file, site.offset) ||
	    (addresses[SEMAPHORE] && !site.semaphore) || site.semaphore % sizeof(uint16_t) ||
	    site.semaphore > UINT32_MAX)
		return error_set(
			reader->error, ENOEXEC,
			_("%s does not hold its probe %s where it says; it is damaged or has only debug information, so name the program itself"),
			file->path, site.name);
	read_arguments(reader, &site, operands);
	*ARENA_PUSH(reader->arena, file->sites, file->site_count) = site;
	return 0;
}

static int read_note_section(struct reader *reader, Elf_Data *data, const char *owner,
			     note_reader *read_note)
{
	const char *bytes = data->d_buf;
	int status = 0;

	for (size_t at = 0; at < data->d_size && status == 0;) {
		GElf_Nhdr note;
		size_t name;
		size_t body;

		at = gelf_getnote(data, at, &note, &name, &body);
		if (!at)
			return refuse_damage(reader);
		if (note.n_namesz == strlen(owner) + 1 &&
		    memcmp(bytes + name, owner, note.n_namesz) == 0)
			status = read_note(
				reader, note.n_type,
				(struct note_body){ bytes + body, bytes + body + note.n_descsz });
	}
	return status;
}

static Elf_Scn *find_section(const struct reader *reader, Elf_Scn *after, const char *wanted,
			     GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(reader->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = after; (section = elf_nextscn(reader->elf, section));) {
		const char *name = gelf_getshdr(section, header)
					   ? elf_strptr(reader->elf, names, header->sh_name)
					   : NULL;

		if (name && strcmp(name, wanted) == 0)
			return section;
	}
	return NULL;
}

static int read_notes(struct reader *reader, const char *owner, note_reader *read_note)
{
	const char *name = arena_printf(reader->arena, ".note.%s", owner);
	GElf_Shdr header;
	int status = 0;

	for (Elf_Scn *section = NULL;
	     status == 0 && (section = find_section(reader, section, name, &header));) {
		Elf_Data *data = header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;

		status = data ? read_note_section(reader, data, owner, read_note)
			      : refuse_damage(reader);
	}
	return status;
}

static int read_layout(struct reader *reader)
{
	struct usdt_file *file = reader->file;
	GElf_Ehdr header;
	GElf_Phdr segment;
	GElf_Shdr base;
	size_t sections;

	if (!gelf_getehdr(reader->elf, &header) ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return error_set(
			reader->error, ENOEXEC,
			_("%s is no ELF program or shared library; for a script, name its interpreter"),
			file->path);
	if (!runs_here(&header))
		return error_set(
			reader->error, ENOEXEC,
			_("%s is for another processor; --probe takes x86 and arm64 programs, each on its own kind of machine"),
			file->path);
	file->machine = header.e_machine;
	file->pointer_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
	if (elf_getshdrnum(reader->elf, &sections) < 0 || (header.e_shoff && !sections))
		return refuse_damage(reader);
	for (int i = 0; i < header.e_phnum; i++) {
		if (!gelf_getphdr(reader->elf, i, &segment))
			return refuse_damage(reader);
		if (segment.p_type == PT_LOAD)
			*ARENA_PUSH(reader->arena, file->segments, file->segment_count) =
				(struct usdt_segment){ segment.p_vaddr, segment.p_offset,
						       segment.p_filesz, segment.p_flags };
	}
	if (find_section(reader, NULL, ".stapsdt.base", &base))
		reader->base = base.sh_addr;
	return 0;
}

struct usdt_file *usdt_read(struct arena *arena, const char *path, int fd,
			    struct usdt_filter filter, struct error *error)
{
	struct usdt_file *file = ARENA_NEW(arena, struct usdt_file, 1);
	struct reader reader = { .arena = arena, .file = file, .filter = filter, .error = error };

	*file = (struct usdt_file){ .path = path, .fd = fd };
	elf_version(EV_CURRENT);
	/* Not mapped: a file that shrinks meanwhile must not kill us. */
	reader.elf = elf_begin(fd, ELF_C_READ, NULL);

	int status = reader.elf ? read_layout(&reader) : refuse_damage(&reader);
	if (status == 0)
		status = read_notes(&reader, "waketop", read_declaration);
	if (status == 0)
		status = read_notes(&reader, "stapsdt", read_site);
	HASH_CLEAR(hh, reader.classes);
	HASH_CLEAR(hh, reader.instances);
	HASH_CLEAR(hh, reader.symbols);
	elf_end(reader.elf);
	return status == 0 ? file : NULL;
}

#else

struct usdt_file *usdt_read(struct arena *arena, const char *path, int fd,
			    struct usdt_filter filter, struct error *error)
{
	(void)arena, (void)path, (void)fd, (void)filter;
	error_set(
		error, ENOTSUP,
		_("this waketop was built without libelf, which --probe needs; install it and build again"));
	return NULL;
}

#endif
