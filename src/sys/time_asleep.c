/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/time_asleep.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sys/clock.h"

static int ask_clock(__attribute__((unused)) void *context, char *text, size_t size)
{
	snprintf(text, size, "%" PRIu64, clock_suspended());
	return 0;
}

int read_time_asleep(struct sysroot *root, uint64_t *nanoseconds)
{
	char text[32];
	const int status = sysroot_ask(root, ask_clock, NULL, text, sizeof(text), "time-asleep");

	if (status == 0)
		*nanoseconds = strtoull(text, NULL, 10);
	return status;
}
