/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ledger as a result's consumers, links and timeline. */
#ifndef WAKETOP_PROCESS_PUBLISH_H
#define WAKETOP_PROCESS_PUBLISH_H

#include "process/ledger.h"

/* `traced` holds the EVENT_BIT of each kind that was traced; what others would tell is absent. */
void publish_ledger(struct ledger *ledger, uint64_t now, uint64_t traced, struct result *result);

#endif
