/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the processor is called, and which types of core it has. */
#ifndef WAKETOP_CPU_IDENTITY_H
#define WAKETOP_CPU_IDENTITY_H

#include "cpu/topology.h"

struct identity {
	bool read;
	bool intel;
	bool has_parts; /* /proc/cpuinfo has Arm's part numbers */
	char name[128]; /* empty if unknown */
};

/* Sets each online CPU's type. Call it at the start, and after CPUs came online. */
void identity_update(struct identity *identity, struct topology *topology);

#endif
