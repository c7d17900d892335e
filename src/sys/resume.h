/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notices that the system was suspended. */
#ifndef WAKETOP_SYS_RESUME_H
#define WAKETOP_SYS_RESUME_H

#include <stdint.h>

struct resume_watch {
	int fd; /* readable after a resume, and when the clock is set; -1 if it cannot be had */
	uint64_t suspended; /* in all, at the last look */
};

void resume_watch_open(struct resume_watch *watch);
void resume_watch_close(struct resume_watch *watch);

/* For how many nanoseconds the system was suspended since the last look. */
uint64_t resume_watch_look(struct resume_watch *watch);

#endif
