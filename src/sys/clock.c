/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/clock.h"

#include <time.h>

#include "util/macros.h"

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t clock_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t clock_suspended(void)
{
	/* In this order, being preempted in between cannot look like a suspend. */
	const uint64_t boot = read_clock(CLOCK_BOOTTIME);
	const uint64_t monotonic = clock_now();

	return boot > monotonic ? boot - monotonic : 0;
}

uint64_t clock_wall(void)
{
	return read_clock(CLOCK_REALTIME);
}
