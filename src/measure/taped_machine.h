/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine as a recording has it: a sysroot that answers from the readings on the tape. */
#ifndef WAKETOP_MEASURE_TAPED_MACHINE_H
#define WAKETOP_MEASURE_TAPED_MACHINE_H

#include "sys/sysroot.h"

struct taped_machine;

/* Both are borrowed. */
struct taped_machine *taped_machine_new(int fd, const char *path);
void taped_machine_free(struct taped_machine *machine);
struct sysroot *taped_machine_root(const struct taped_machine *machine);

/* A reading of the call that comes next. Returns 0 or a negative errno value. */
int taped_machine_add(struct taped_machine *machine, const struct reading *reading,
		      struct error *error);
void taped_machine_end_call(struct taped_machine *machine);
void taped_machine_end_window(struct taped_machine *machine);

/* From now on every reading is absent: an old one would pass for a counter that stood still. */
void taped_machine_fall_silent(struct taped_machine *machine);

#endif
