/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The rules of blame: interrupts that leave their work to a thread. The kernel wakes it after the
 * handler's traced exit, so the waker would seem to be the idle task or a bystander.
 */
#ifndef WAKETOP_PROCESS_BLAME_THREADS_H
#define WAKETOP_PROCESS_BLAME_THREADS_H

#include "process/blame_state.h"

static inline bool name_starts_with(const char *name, const char *start)
{
	for (int i = 0; start[i]; i++) {
		if (name[i] != start[i])
			return false;
	}
	return true;
}

/*
 * Returns the chain of the interrupt that wakes this thread, or one with no head for any other
 * wake. The name alone is not enough, since any program can take it.
 */
static inline struct chain hand_to_thread(struct blame_cpu *cpu, int tid, const char *name)
{
	if (name_starts_with(name, "irq/"))
		return (struct chain){ .head = cpu->left_irq };
	if (cpu->depth)
		return (struct chain){ 0 };
	if (name_starts_with(name, "ksoftirqd/") || name_starts_with(name, "ktimers/")) {
		for (int i = 0; i < BLAME_SOFTIRQS; i++) {
			if (cpu->raised[i].head) {
				cpu->wakeup.softirq_tid = tid;
				return cpu->raised[i];
			}
		}
	}
	return (struct chain){ 0 };
}

#endif
