/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "perf/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "sys/descriptors.h"
#include "sys/pmu.h"
#include "util/alloc.h"

#define MIN_RING_BYTES (64U << 10)
/* The reader is woken at this part of the ring, and has the rest as its time to come. */
#define WATERMARK_DIVISOR 4
/* No tracepoint opens while one is being closed: a run that follows at once must get in first. */
#define HOLD_SECONDS 1

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

struct channel *channel_new(int cpu, const struct side_source *side,
			    struct channel_settings *settings)
{
	struct channel *channel = xcalloc(1, sizeof(*channel));

	channel->lane.cpu = cpu;
	channel->lane.side = side;
	channel->settings = settings;
	return channel;
}

void channel_free(struct channel *channel)
{
	const struct side_source *side = channel->lane.side;

	if (side && side->close)
		side->close(side->context, channel->lane.cpu);
	if (channel->lane.ring.control)
		munmap(channel->lane.ring.control, page_size() + channel->lane.ring.size);
	ring_detach(&channel->lane.ring);
	for (size_t i = 0; i < channel->fd_count; i++)
		close(channel->fds[i]);
	free(channel->fds);
	free(channel);
}

int channel_hand_over(struct channel *channel)
{
	for (size_t i = 0; i < channel->fd_count; i++)
		ioctl(channel->fds[i], PERF_EVENT_IOC_DISABLE, 0);
	return descriptors_hand_over(channel->fds, channel->fd_count, HOLD_SECONDS);
}

static int open_event(const struct channel *channel, struct perf_event_attr attributes,
		      int group_fd)
{
	struct channel_settings *settings = channel->settings;
	const bool wants_totals = !attributes.read_format && !settings->without_loss_totals;

	attributes.read_format |= wants_totals ? PERF_FORMAT_LOST : 0;
	attributes.watermark = 1;
	attributes.wakeup_watermark = (uint32_t)(settings->ring_bytes / WATERMARK_DIVISOR);
	attributes.use_clockid = 1;
	attributes.clockid = CLOCK_MONOTONIC;

	int fd = perf_open_on_cpu(&attributes, channel->lane.cpu, group_fd);
	if (fd == -EINVAL && wants_totals) {
		attributes.read_format = 0;
		fd = perf_open_on_cpu(&attributes, channel->lane.cpu, group_fd);
		settings->without_loss_totals = fd >= 0;
	}
	return fd;
}

/* Without CAP_IPC_LOCK a ring counts against a limit, so smaller ones are tried. */
static int open_with_ring(struct channel *channel, const struct perf_event_attr *attributes)
{
	for (struct channel_settings *settings = channel->settings;; settings->ring_bytes /= 2) {
		const int fd = open_event(channel, *attributes, -1);

		if (fd < 0)
			return fd;
		char *map = mmap(NULL, page_size() + settings->ring_bytes, PROT_READ | PROT_WRITE,
				 MAP_SHARED, fd, 0);
		if (map != MAP_FAILED) {
			ring_attach(&channel->lane.ring, (void *)map, map + page_size(),
				    settings->ring_bytes);
			return fd;
		}
		close(fd);
		if (settings->ring_bytes <= MIN_RING_BYTES)
			return -ENOMEM;
	}
}

/* Returns the descriptor. */
static int add_event(struct channel *channel, const struct perf_event_attr *attributes,
		     int group_fd, const char *filter)
{
	const int fd = channel->fd_count ? open_event(channel, *attributes, group_fd)
					 : open_with_ring(channel, attributes);

	if (fd < 0)
		return fd;
	/* If the filter is refused there are more records, and the same result. */
	if (filter)
		ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter);
	if (channel->fd_count && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, channel->fds[0]) < 0) {
		const int status = -errno;

		close(fd);
		return status;
	}
	channel->fds = xreallocarray(channel->fds, channel->fd_count + 1, sizeof(*channel->fds));
	channel->fds[channel->fd_count++] = fd;
	return fd;
}

int channel_add(struct channel *channel, int event_id, const char *filter)
{
	const struct perf_event_attr attributes = { .type = PERF_TYPE_TRACEPOINT,
						    .config = (uint64_t)event_id,
						    .sample_period = 1,
						    .sample_type = LANE_SAMPLE_TYPE };
	const int fd = add_event(channel, &attributes, -1, filter);

	return fd < 0 ? fd : 0;
}

int side_open_event(struct channel *channel, const struct perf_event_attr *attributes, int group_fd)
{
	struct perf_event_attr completed = *attributes;

	completed.sample_type = channel->lane.side->sample_type;
	completed.sample_id_all = 1;
	return add_event(channel, &completed, group_fd, NULL);
}

/* Each read interrupts the CPU, so this is for when the ring was found full. */
static uint64_t read_loss_totals(const struct channel *channel)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < channel->fd_count; i++) {
		uint64_t count_and_lost[2];

		if (read(channel->fds[i], count_and_lost, sizeof(count_and_lost)) ==
		    (ssize_t)sizeof(count_and_lost))
			lost += count_and_lost[1];
	}
	return lost;
}

uint64_t channel_take_losses(struct channel *channel)
{
	const uint64_t before = channel->reported_losses;

	if (channel->lane.overflowed)
		channel->counted_losses = read_loss_totals(channel);
	channel->lane.overflowed = false;
	channel->reported_losses = channel->counted_losses > channel->lane.announced_losses
					   ? channel->counted_losses
					   : channel->lane.announced_losses;
	return channel->reported_losses - before;
}
