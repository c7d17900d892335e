/* SPDX-License-Identifier: CC0-1.0 */
/*
 * A program that tells waketop what it does.
 *
 *	cc -O2 -o phases phases.c
 *	sudo waketop --probe='./phases:demo:*' --workload=./phases --text
 */
#include <stdio.h>
#include <time.h>
#include <waketop/probe.h>

#define ROUNDS 5
#define BUSY_SECONDS 0.1
#define POLLS 20
#define POLL_NS 5000000

WAKETOP_EVENT_CLASS(demo, job, WAKETOP_NUMBER(int, round), WAKETOP_NUMBER(long, tries),
		    WAKETOP_STRING(name));
WAKETOP_EVENT(demo, started, job);
WAKETOP_EVENT(demo, polled, job);
WAKETOP_EVENT(demo, finished, job);

static double cpu_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void compute(void)
{
	WAKETOP_PHASE_BEGIN(demo, busy);
	for (const double end = cpu_seconds() + BUSY_SECONDS; cpu_seconds() < end;)
		continue;
	WAKETOP_PHASE_END(demo, busy);
}

static void wait_for_answer(int round, const char *name)
{
	const struct timespec pause = { 0, POLL_NS };

	WAKETOP_PHASE_BEGIN(demo, polling);
	for (long tries = 1; tries <= POLLS; tries++) {
		nanosleep(&pause, NULL);
		WAKETOP_EMIT(demo, polled, round, tries, name);
	}
	WAKETOP_PHASE_END(demo, polling);
}

int main(void)
{
	for (int round = 1; round <= ROUNDS; round++) {
		char name[32];

		snprintf(name, sizeof(name), "job %d", round);
		WAKETOP_EMIT(demo, started, round, 0, name);
		compute();
		wait_for_answer(round, name);
	}
	WAKETOP_EMIT(demo, finished, ROUNDS, (long)ROUNDS * POLLS, "all jobs");
	return 0;
}
