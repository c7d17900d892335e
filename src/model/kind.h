/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of consumer. It includes nothing, since the blame rules may not use libc. */
#ifndef WAKETOP_MODEL_KIND_H
#define WAKETOP_MODEL_KIND_H

enum consumer_kind {
	CONSUMER_UNKNOWN,
	CONSUMER_PROCESS,
	CONSUMER_TIMER,
	CONSUMER_WORK,
	CONSUMER_IRQ,
	CONSUMER_SOFTIRQ,
	CONSUMER_IPI,
};

#endif
