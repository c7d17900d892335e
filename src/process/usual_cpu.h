/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which CPU a consumer mostly runs on. It needs no libc, since it also runs inside the kernel. */
#ifndef WAKETOP_PROCESS_USUAL_CPU_H
#define WAKETOP_PROCESS_USUAL_CPU_H

#include <stdint.h>

/* A majority vote; `lead_ns` is that of the usual CPU over all others. */
static inline void vote_for_cpu(int *usual, uint64_t *lead_ns, int cpu, uint64_t ns)
{
	if (cpu == *usual) {
		*lead_ns += ns;
	} else if (ns <= *lead_ns) {
		*lead_ns -= ns;
	} else {
		*usual = cpu;
		*lead_ns = ns - *lead_ns;
	}
}

#endif
