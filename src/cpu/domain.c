/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cpu/domain.h"

uint64_t domain_total(struct domain *domain, uint64_t now)
{
	if (now > domain->counted_until) {
		if (domain->member_count && domain->asleep_count == domain->member_count)
			domain->together_ns += now - domain->counted_until;
		domain->counted_until = now;
	}
	return domain->together_ns;
}

void domain_join(struct domain *domain, struct domain_member *member, uint64_t time)
{
	member->vouched_ns = domain_total(domain, time);
	member->domain = domain;
	LIST_INSERT_HEAD(&domain->members, member, link);
	domain->member_count++;
}

void domain_leave(struct domain_member *member, uint64_t time)
{
	domain_total(member->domain, time);
	LIST_REMOVE(member, link);
	member->domain->member_count--;
}

void domain_vouch(struct domain_member *member, uint64_t time)
{
	member->vouched_ns = domain_total(member->domain, time);
}

void domain_set_asleep(struct domain_member *member, bool asleep, uint64_t time)
{
	domain_vouch(member, time);
	if (asleep)
		member->domain->asleep_count++;
	else
		member->domain->asleep_count--;
}

static void cut_back(struct domain *domain, uint64_t total)
{
	domain->together_ns = total;
	for (struct domain_member *member = LIST_FIRST(&domain->members); member;
	     member = LIST_NEXT(member, link)) {
		if (member->vouched_ns > total)
			member->vouched_ns = total;
	}
}

void domain_retract(struct domain_member *member)
{
	if (member->domain->together_ns > member->vouched_ns)
		cut_back(member->domain, member->vouched_ns);
}

void domain_restart(struct domain *domain, uint64_t now)
{
	cut_back(domain, 0);
	domain->counted_until = now;
}
