/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tune/suspend.h"

#include "sys/time_asleep.h"

#define STATISTICS "/sys/power/suspend_stats/"
#define US_PER_SECOND 1e6
/* Below this the clocks cannot tell a suspend from the jitter between two readings. */
#define SHORTEST_SUSPEND_NS (10 * NS_PER_MS)

static struct figure read_figure(struct sysroot *root, const char *path)
{
	uint64_t value;

	return sysroot_u64(root, &value, "%s", path) == 0 ? figure_measured((double)value)
							  : figure_absent();
}

static const char *unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

static struct figure seconds_between(uint64_t from_ns, uint64_t to_ns)
{
	return to_ns > from_ns + SHORTEST_SUSPEND_NS
		       ? figure_measured((double)(to_ns - from_ns) / NS_PER_SECOND)
		       : figure_absent();
}

static void follow(struct suspend_watch *watch, struct sysroot *root, uint64_t successes,
		   uint64_t failures)
{
	const uint64_t succeeded = successes - watch->successes;
	const uint64_t failed = failures - watch->failures;
	uint64_t asleep_ns = 0;

	if (!succeeded && !failed)
		return;
	read_time_asleep(root, &asleep_ns);
	watch->result = succeeded && failed ? SUSPEND_UNKNOWN
			: succeeded	    ? SUSPEND_SUCCEEDED
					    : SUSPEND_FAILED;
	watch->seconds = succeeded == 1 && !failed ? seconds_between(watch->asleep_ns, asleep_ns)
						   : figure_absent();
	watch->successes = successes;
	watch->failures = failures;
	watch->asleep_ns = asleep_ns;
}

static void read_failure(struct last_suspend *last, struct sysroot *root, struct arena *arena)
{
	int64_t code = 0;

	last->failed_device = unless_empty(sysroot_text(root, arena, STATISTICS "last_failed_dev"));
	last->failed_step = unless_empty(sysroot_text(root, arena, STATISTICS "last_failed_step"));
	sysroot_i64(root, &code, STATISTICS "last_failed_errno");
	last->failed_errno = code < 0 && code > INT16_MIN ? (int)-code : 0;
}

struct last_suspend suspend_read(struct suspend_watch *watch, struct sysroot *root,
				 struct arena *arena)
{
	struct last_suspend last = {
		.successes = read_figure(root, STATISTICS "success"),
		.failures = read_figure(root, STATISTICS "fail"),
	};

	if (!figure_present(last.successes) || !figure_present(last.failures))
		return last;
	if (last.successes.value + last.failures.value == 0) {
		last.result = SUSPEND_NONE;
		return last;
	}
	follow(watch, root, (uint64_t)last.successes.value, (uint64_t)last.failures.value);
	last.result = watch->result;
	last.seconds = watch->seconds;
	if (last.failures.value > 0)
		read_failure(&last, root, arena);

	last.hardware_seconds =
		figure_per(read_figure(root, STATISTICS "last_hw_sleep"), US_PER_SECOND);
	/* The hardware's counter wraps in a suspend that outlasts it. */
	const struct figure longest =
		figure_per(read_figure(root, STATISTICS "max_hw_sleep"), US_PER_SECOND);
	if (figure_present(longest) && last.seconds.value > longest.value)
		last.hardware_seconds = figure_absent();
	last.hardware_share = figure_share(last.hardware_seconds, last.seconds.value);

	const struct figure asleep = seconds_between(0, watch->asleep_ns);
	if (!figure_present(longest) || asleep.value <= longest.value)
		last.overall_hardware_share = figure_share(
			figure_per(read_figure(root, STATISTICS "total_hw_sleep"), US_PER_SECOND),
			asleep.value);

	last.wake_irq = read_figure(root, "/sys/power/pm_wakeup_irq");
	if (figure_present(last.wake_irq))
		last.woken_by = unless_empty(sysroot_text(
			root, arena, "/sys/kernel/irq/%.0f/actions", last.wake_irq.value));
	return last;
}
