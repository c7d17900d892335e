/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Events for the accountant, told one by one as a kernel would emit them. */
#ifndef WAKETOP_TESTS_SUPPORT_STORY_H
#define WAKETOP_TESTS_SUPPORT_STORY_H

#include "process/accountant.h"

#define STORY_CPUS 4

struct story {
	struct accountant *accountant;
	struct result *result; /* of the last window */
	uint64_t now;
	int cpu; /* where the next events fire */
	int tids[STORY_CPUS];
	enum event_context contexts[STORY_CPUS];
	const char *functions[32];
	size_t function_count;
	bool symbols_hidden;
};

/* Every CPU is asleep, and the window has begun. */
struct story *story_new(void);
void story_free(struct story *story);

/* Fills in the time, CPU, task and context. Time stands still unless story_wait() moves it. */
void story_tell(struct story *story, struct event event);
void story_wait(struct story *story, uint64_t microseconds);

/* Tasks are named "t" and their id. */
void story_sleep(struct story *story);
void story_wake_up(struct story *story, int cpu);
void story_switch(struct story *story, int tid);
void story_wake(struct story *story, int tid);
void story_wake_named(struct story *story, int tid, const char *name);
void story_fork(struct story *story, int tid, const char *name, bool is_thread);
void story_exit(struct story *story, int tid);

void story_enter_irq(struct story *story, int irq, const char *name);
void story_enter_vector(struct story *story, enum vector vector);
void story_leave_interrupt(struct story *story);
void story_enter_softirq(struct story *story, unsigned softirq);
void story_leave_softirq(struct story *story);
void story_send_ipi(struct story *story, int cpu);
/* An event about a timer or a work item, which is known by its function's name. */
void story_call(struct story *story, enum event_kind kind, const char *function, bool deferrable);

/* The CPU wakes for a timer, in whose function the story goes on. */
void story_enter_timer(struct story *story, int cpu, const char *function);
void story_leave_timer(struct story *story);

/* Ends the window. The result is the story's. */
const struct result *story_finish(struct story *story);
/* With all zeros if there is none of that name. */
struct consumer story_find(const struct story *story, const char *name);

#endif
