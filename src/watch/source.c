/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch/source.h"

#include <unistd.h>

#include "sys/descriptors.h"

/* The rings share this much, within bounds for each. */
#define RING_BUDGET_BYTES (32U << 20)
#define LARGEST_RING_BYTES (4U << 20)
#define SMALLEST_RING_BYTES (512U << 10)

size_t source_ring_bytes(const struct cpuset *online)
{
	const size_t cpu_count = (size_t)cpuset_count(online);
	size_t bytes = LARGEST_RING_BYTES;

	while (bytes > SMALLEST_RING_BYTES && bytes * cpu_count > RING_BUDGET_BYTES)
		bytes /= 2;
	return bytes;
}

void source_close_events(int *fds, size_t count, size_t most_in_place, unsigned seconds)
{
	const int heir = count > most_in_place ? descriptors_hand_over(fds, count, seconds) : -1;

	for (size_t i = 0; i < count; i++)
		close(fds[i]);
	if (heir >= 0)
		close(heir);
}
