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

struct channel *channel_new(int cpu)
{
	struct channel *channel = xcalloc(1, sizeof(*channel));

	channel->lane.cpu = cpu;
	return channel;
}

void channel_free(struct channel *channel)
{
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

static int open_event(const struct channel *channel, struct channel_settings *settings,
		      int event_id)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = (uint64_t)event_id,
		.sample_period = 1,
		.sample_type = LANE_SAMPLE_TYPE,
		.read_format = settings->without_loss_totals ? 0 : PERF_FORMAT_LOST,
		.watermark = 1,
		.wakeup_watermark = (uint32_t)(settings->ring_bytes / WATERMARK_DIVISOR),
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	int fd = perf_open_on_cpu(&attributes, channel->lane.cpu, -1);

	if (fd == -EINVAL && attributes.read_format) {
		attributes.read_format = 0;
		fd = perf_open_on_cpu(&attributes, channel->lane.cpu, -1);
		settings->without_loss_totals = fd >= 0;
	}
	return fd;
}

/* Without CAP_IPC_LOCK a ring counts against a limit, so smaller ones are tried. */
static int open_with_ring(struct channel *channel, struct channel_settings *settings, int event_id)
{
	for (;; settings->ring_bytes /= 2) {
		const int fd = open_event(channel, settings, event_id);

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

int channel_add(struct channel *channel, struct channel_settings *settings, int event_id,
		const char *filter)
{
	const int fd = channel->fd_count ? open_event(channel, settings, event_id)
					 : open_with_ring(channel, settings, event_id);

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
	return 0;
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
