/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What holds the CPUs back: PM QoS latency requests, and throttling by heat. */
#ifndef WAKETOP_DEVICE_LIMITS_H
#define WAKETOP_DEVICE_LIMITS_H

#include "device/device.h"

#define CPU_LATENCY_NODE "/dev/cpu_dma_latency"

struct limit_reader;

/* `root` is borrowed. */
struct limit_reader *limit_reader_new(struct sysroot *root);
void limit_reader_free(struct limit_reader *reader);

/* After a CPU or a cooling device came or went. */
void limit_reader_rescan(struct limit_reader *reader);

/* Fills in all but the holders. */
void limit_reader_sample(struct limit_reader *reader, const struct sampling *sampling,
			 struct cpu_limits *limits);

#endif
