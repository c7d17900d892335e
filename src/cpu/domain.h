/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A core or a package, and the time that all of its CPUs slept at once. */
#ifndef WAKETOP_CPU_DOMAIN_H
#define WAKETOP_CPU_DOMAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

/* One CPU's seat in a domain. */
struct domain_member {
	struct domain *domain; /* NULL until it first joins one */
	uint64_t vouched_ns; /* the domain's total when this CPU was last heard asleep */
	LIST_ENTRY(domain_member) link;
};

struct domain {
	int id;
	LIST_HEAD(domain_members, domain_member) members; /* the online CPUs */
	size_t member_count;
	size_t asleep_count;
	uint64_t counted_until;
	uint64_t together_ns;
	size_t result_index; /* valid while a result is being filled */
};

/* A CPU joins and leaves while it is not asleep. */
void domain_join(struct domain *domain, struct domain_member *member, uint64_t time);
void domain_leave(struct domain_member *member, uint64_t time);

void domain_set_asleep(struct domain_member *member, bool asleep, uint64_t time);

/* The CPU is known to have slept until `time`. */
void domain_vouch(struct domain_member *member, uint64_t time);
/* Takes back what was counted since the CPU last vouched for it. */
void domain_retract(struct domain_member *member);

/* The time together in the window that ends at `now`. */
uint64_t domain_total(struct domain *domain, uint64_t now);
void domain_restart(struct domain *domain, uint64_t now);

#endif
