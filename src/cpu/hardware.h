/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the processor counts by itself: the states that it reached, and its speed while busy. */
#ifndef WAKETOP_CPU_HARDWARE_H
#define WAKETOP_CPU_HARDWARE_H

#include "cpu/topology.h"

struct hardware;

/* Opens what the online CPUs have, and takes the first reading. `topology` is borrowed. */
struct hardware *hardware_new(const struct topology *topology, uint64_t now);
void hardware_free(struct hardware *hardware);

/* Adds the figures since the last reading. The same CPUs must be online as at the start. */
void hardware_report(struct hardware *hardware, uint64_t now, struct result *result);

#endif
