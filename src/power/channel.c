/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "power/channel.h"

#include <string.h>

void channel_add(struct channel *channel, struct figure watts, double seconds)
{
	channel->state = METER_OK;
	if (seconds <= 0)
		return;
	channel->joules += watts.value * seconds;
	channel->seconds += seconds;
	channel->estimated |= watts.state == FIGURE_ESTIMATED;
	if (channel->history_count == CHANNEL_HISTORY)
		memmove(channel->history, channel->history + 1,
			--channel->history_count * sizeof(*channel->history));
	channel->history[channel->history_count++] = watts.value;
}

void channel_drop(struct channel *channel)
{
	channel->state = METER_DROPPED;
	channel->dropped = true;
}

void channel_publish(struct channel *channel, struct result *result)
{
	struct power_result *power = &result->power;
	struct power_domain *domain =
		ARENA_PUSH(result->arena, power->domains, power->domain_count);

	domain->id = arena_strdup(result->arena, channel->id);
	domain->name = arena_strdup(result->arena, channel->name);
	domain->source = channel->source;
	domain->scope = channel->scope;
	domain->state = channel->dropped ? METER_DROPPED : channel->state;
	if (channel->state == METER_OK || channel->state == METER_DROPPED)
		domain->watts = figure_per(channel->estimated || channel->dropped
						   ? figure_estimated(channel->joules)
						   : figure_measured(channel->joules),
					   channel->seconds);
	if (domain->state == METER_OK && !figure_present(domain->watts))
		domain->state = METER_SILENT;
	domain->history_count = channel->history_count;
	domain->history = ARENA_NEW(result->arena, double, channel->history_count);
	for (size_t i = 0; i < channel->history_count; i++)
		domain->history[i] = channel->history[i];

	channel->joules = 0;
	channel->seconds = 0;
	channel->estimated = false;
	channel->dropped = false;
}
