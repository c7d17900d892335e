/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "model/consumer.h"

const char *consumer_kind_key(enum consumer_kind kind)
{
	static const char *const keys[] = {
		[CONSUMER_UNKNOWN] = "unknown", [CONSUMER_PROCESS] = "process",
		[CONSUMER_TIMER] = "timer",	[CONSUMER_WORK] = "work",
		[CONSUMER_IRQ] = "irq",		[CONSUMER_SOFTIRQ] = "softirq",
		[CONSUMER_IPI] = "ipi",
	};

	return keys[kind];
}
