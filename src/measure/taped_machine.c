/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "measure/taped_machine.h"

#include <errno.h>
#include <stdlib.h>

#include "trace/answers.h"
#include "trace/tape_reader.h"
#include "util/alloc.h"
#include "util/i18n.h"

struct taped_machine {
	const char *path;
	struct sysroot *root;
	struct answers *answers;
	bool silent;
	uint64_t window;
	struct tape_reader *scout; /* NULL once it has met the end */
	uint64_t scout_window;
};

/* We may ask sooner than the release that recorded did. If it was this one, this never runs. */
static void scout_to_end_of_window(struct taped_machine *machine)
{
	struct tape_entry entry;
	struct error left_to_the_player;

	while (machine->scout && machine->scout_window <= machine->window) {
		if (tape_read(machine->scout, &entry, &left_to_the_player) != TAPE_GOOD) {
			tape_reader_free(machine->scout);
			machine->scout = NULL;
		} else if (entry.type == TAPE_WINDOW) {
			machine->scout_window++;
		} else if (entry.type == TAPE_READING && machine->scout_window == machine->window) {
			answers_foresee(machine->answers, &entry.reading);
		}
	}
}

static void answer(void *context, struct reading *reading)
{
	struct taped_machine *machine = context;

	if (machine->silent || answers_find(machine->answers, reading))
		return;
	scout_to_end_of_window(machine);
	answers_find(machine->answers, reading);
}

struct taped_machine *taped_machine_new(int fd, const char *path)
{
	struct taped_machine *machine = xcalloc(1, sizeof(*machine));

	machine->path = path;
	machine->root = sysroot_open_recorded((struct reading_source){ answer, machine });
	machine->answers = answers_new();
	machine->scout = tape_reader_new(fd, path);
	return machine;
}

void taped_machine_free(struct taped_machine *machine)
{
	tape_reader_free(machine->scout);
	answers_free(machine->answers);
	sysroot_close(machine->root);
	free(machine);
}

struct sysroot *taped_machine_root(const struct taped_machine *machine)
{
	return machine->root;
}

int taped_machine_add(struct taped_machine *machine, const struct reading *reading,
		      struct error *error)
{
	if (answers_add(machine->answers, reading))
		return 0;
	return error_set(
		error, EFBIG,
		_("%s has readings past the limit of %u MiB at one moment; record it again"),
		machine->path, ANSWERS_MAX_BYTES >> 20);
}

void taped_machine_end_call(struct taped_machine *machine)
{
	answers_end_call(machine->answers);
}

void taped_machine_end_window(struct taped_machine *machine)
{
	answers_forget_processes(machine->answers);
	machine->window++;
}

void taped_machine_fall_silent(struct taped_machine *machine)
{
	machine->silent = true;
}
