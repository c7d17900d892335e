/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "measure/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bpf/source.h"
#include "measure/recorder.h"
#include "measure/refusal.h"
#include "measure/stack_tracker.h"
#include "perf/bundle.h"
#include "perf/counter_source.h"
#include "sys/clock.h"
#include "sys/descriptors.h"
#include "sys/resume.h"
#include "sys/uevent.h"
#include "util/alloc.h"
#include "util/i18n.h"

/* Past this, copying events costs a few per cent of a CPU. */
#define MANY_EVENTS_PER_SECOND 100000
#define MIN_SECONDS_FOR_A_RATE 0.5

/* Before those of the rings. */
enum {
	FD_UEVENTS,
	FD_RESUME,
	FD_BPF,
	FIXED_FD_COUNT,
};

struct session {
	struct arena *arena;
	struct sysroot *root;
	struct instruments *instruments;
	struct bundle *bundle; /* with the perf source only */
	struct bpf_source *bpf; /* with the bpf source only */
	struct counter_source *counters; /* or NULL */
	struct watch *watch; /* or NULL */
	struct stack_tracker *stacks; /* or NULL */
	struct recorder *recorder; /* or NULL */
	struct judge *judge; /* borrowed, or NULL */
	struct phrase fallback;

	int uevents;
	struct resume_watch resume;
	struct cpuset online;

	uint64_t window_start;
	uint64_t window_wall_start;
	uint64_t suspended_ns;
	bool has_workload;
	int workload_status;
};

static void take_event(void *context, struct event *event)
{
	const struct session *session = context;

	if (session->stacks)
		stack_tracker_watch(session->stacks, event);
	if (session->counters && !event_is_watched(event) && event->kind != EVENT_STACK)
		counter_source_watch(session->counters, event);
	recorder_enter(session->recorder);
	instruments_feed(session->instruments, event);
	recorder_feed(session->recorder, event);
}

static void notice(const struct session *session, enum machine_change change, uint64_t now)
{
	recorder_enter(session->recorder);
	instruments_notice(session->instruments, change, now);
	recorder_notice(session->recorder, change, now);
}

static void read_online(struct sysroot *root, struct cpuset *online)
{
	char list[4096];

	if (sysroot_read(root, list, sizeof(list), "/sys/devices/system/cpu/online") > 0 &&
	    cpuset_parse(online, list) == 0)
		return;
	*online = (struct cpuset){ 0 };
	cpuset_add(online, 0);
}

static int start_tracing(struct session *session, const struct session_options *options,
			 struct error *error)
{
	const struct event_sink sink = { take_event, session };

	if (options->counter_count) {
		session->counters =
			counter_source_new(options->counters, options->counter_count, sink, error);
		if (!session->counters)
			return -EINVAL;
	}
	if (watch_is_wanted(&options->watched) &&
	    !(session->watch = watch_new(&options->watched, sink, error)))
		return -EINVAL;
	descriptors_raise_limit();
	if (options->stacks && !(session->stacks = stack_tracker_new(sink, error)))
		return -ENOTSUP;
	session->bundle = bundle_open(&session->online, sink);
	if (session->bundle && session->stacks &&
	    stack_tracker_join(session->stacks, session->bundle, error) < 0)
		return -EIO;
	if (session->bundle &&
	    watch_join(session->watch, session->root, &session->online, session->bundle, error) < 0)
		return -EINVAL;
	if (session->bundle)
		return session->counters
			       ? counter_source_join(session->counters, session->bundle, error)
			       : 0;

	const int code = errno;
	session->fallback = refusal_explain(session->root, session->arena, code);
	if (options->may_fall_back && !session->stacks && !session->counters && !session->watch)
		return 0;
	return error_set(error, code, "%s", phrase_text(session->arena, session->fallback));
}

/* Returns the time up to which all events are in, or, with sums, the present. */
static uint64_t catch_up(struct session *session, bool between_windows)
{
	if (session->bpf)
		bpf_source_serve(session->bpf);

	const uint64_t now = clock_now();

	if (between_windows && session->counters)
		counter_source_read(session->counters);
	if (session->bundle)
		bundle_drain(session->bundle, now);
	return now;
}

static int64_t window_date(const struct session *session)
{
	return sysroot_is_live(session->root)
		       ? (int64_t)(session->window_wall_start / NS_PER_SECOND)
		       : 0;
}

static int set_up(struct session *session, const struct instrument_options *options,
		  const char *record, struct error *error)
{
	if (record && !(session->recorder = recorder_open(record, session->root, error)))
		return -1;
	recorder_enter(session->recorder);
	session->instruments = instruments_new(session->root, options, error);
	if (!session->instruments)
		return -1;
	recorder_setup(session->recorder, options);
	for (size_t i = 0; session->bundle && i < bundle_format_count(session->bundle); i++) {
		const struct bundle_format format = bundle_format_at(session->bundle, i);

		recorder_add_format(session->recorder, format.system, format.name, format.text);
	}
	if (session->bpf)
		return bpf_source_start(session->bpf, instruments_accountant(session->instruments),
					instruments_topology(session->instruments), error);
	return 0;
}

static void begin(struct session *session)
{
	watch_announce(session->watch);
	/* The first events bring the loading of symbols, which should be no part of a window. */
	catch_up(session, false);
	session->window_start =
		session->bpf ? bpf_source_end_window(session->bpf) : catch_up(session, true);
	if (session->bpf)
		bpf_source_take_health(session->bpf);
	if (session->stacks)
		stack_tracker_begin(session->stacks);
	session->window_wall_start = clock_wall();
	if (session->counters)
		counter_source_flush(session->counters, session->window_start);
	watch_begin(session->watch);

	const struct window_end start = {
		.now = session->window_start,
		.started = window_date(session),
		.trace.kinds = session->bundle ? bundle_take_health(session->bundle).kinds : 0
	};
	recorder_enter(session->recorder);
	instruments_begin(session->instruments, start.now);
	recorder_begin(session->recorder, &start);
}

struct session *session_open(const struct session_options *options, struct error *error)
{
	struct session *session = xcalloc(1, sizeof(*session));
	struct instrument_options instruments = options->instruments;

	session->arena = arena_new();
	session->uevents = session->resume.fd = -1;
	session->root = sysroot_open(options->sysroot, error);
	if (!session->root) {
		session_close(session);
		return NULL;
	}
	if (sysroot_is_live(session->root)) {
		session->uevents = uevent_open();
		resume_watch_open(&session->resume);
	}
	read_online(session->root, &session->online);

	if (instruments.source == SOURCE_PERF && start_tracing(session, options, error) < 0) {
		session_close(session);
		return NULL;
	}
	if (instruments.source == SOURCE_BPF) {
		descriptors_raise_limit();
		session->bpf = bpf_source_open(session->root, error);
		if (!session->bpf) {
			session_close(session);
			return NULL;
		}
	} else if (!session->bundle) {
		instruments.source = SOURCE_COUNTERS;
	}
	if (session->stacks)
		instruments.stack_namer = stack_tracker_namer(session->stacks);
	if (set_up(session, &instruments, options->record, error) < 0) {
		session_close(session);
		return NULL;
	}
	session->judge = options->onlookers.judge;
	instruments_watch(session->instruments, options->onlookers.timeline);
	begin(session);
	if (recorder_check(session->recorder, error) == 0)
		return session;
	session_close(session);
	return NULL;
}

void session_close(struct session *session)
{
	if (!session)
		return;
	recorder_free(session->recorder);
	instruments_free(session->instruments);
	bundle_close(session->bundle);
	bpf_source_close(session->bpf);
	counter_source_free(session->counters);
	stack_tracker_free(session->stacks);
	watch_free(session->watch);
	resume_watch_close(&session->resume);
	if (session->uevents >= 0)
		close(session->uevents);
	sysroot_close(session->root);
	arena_free(session->arena);
	free(session);
}

struct phrase session_fallback(const struct session *session)
{
	return session->fallback;
}

size_t session_fd_count(const struct session *session)
{
	return FIXED_FD_COUNT + (session->bundle ? bundle_fd_count(session->bundle) : 0);
}

void session_list_fds(const struct session *session, struct pollfd *fds)
{
	fds[FD_UEVENTS] = (struct pollfd){ .fd = session->uevents, .events = POLLIN };
	fds[FD_RESUME] = (struct pollfd){ .fd = session->resume.fd, .events = POLLIN };
	fds[FD_BPF] = (struct pollfd){ .fd = session->bpf ? bpf_source_fd(session->bpf) : -1,
				       .events = POLLIN };
	for (size_t i = FIXED_FD_COUNT; i < session_fd_count(session); i++)
		fds[i] = (struct pollfd){ .fd = bundle_fd(session->bundle, i - FIXED_FD_COUNT),
					  .events = POLLIN };
}

/* Follows hotplug and resume. Uevents may not reach a container, so `thorough` also looks. */
static void follow_machine(struct session *session, uint64_t now, bool thorough)
{
	struct uevent_news news = { 0 };
	const struct cpuset before = session->online;
	const uint64_t slept = resume_watch_look(&session->resume);

	uevent_read(session->uevents, &news);
	if (slept) {
		/* A deep suspend takes all CPUs but one offline, and does not say so. */
		news = (struct uevent_news){ .devices = true,
					     .power_supply = true,
					     .any_cpu = true };
		memset(&news.cpus, 0xff, sizeof(news.cpus));
		session->suspended_ns += slept;
		notice(session, CHANGE_RESUMED, now);
	}
	if (news.devices)
		sysroot_devices_changed(session->root);
	if (news.any_cpu || thorough)
		read_online(session->root, &session->online);
	if (news.any_cpu || memcmp(&before, &session->online, sizeof(before)) != 0) {
		if (session->bundle)
			bundle_follow(session->bundle, &session->online, &news.cpus);
		notice(session, CHANGE_CPUS, now);
	}
	if (session->bpf)
		bpf_source_follow(session->bpf);
	if (news.devices)
		notice(session, CHANGE_DEVICES, now);
	if (news.power_supply)
		notice(session, CHANGE_POWER_SUPPLY, now);
}

static uint64_t serve(struct session *session, bool thorough)
{
	const uint64_t now = catch_up(session, thorough);

	if (thorough)
		watch_end_window(session->watch);
	if (thorough && session->counters)
		counter_source_flush(session->counters, now);
	if (sysroot_is_live(session->root))
		follow_machine(session, now, thorough);
	return now;
}

void session_serve(struct session *session)
{
	const uint64_t now = serve(session, false);

	if (now < session_next_sample(session))
		return;
	recorder_enter(session->recorder);
	instruments_sample(session->instruments, now);
	recorder_sample(session->recorder, now);
}

uint64_t session_next_sample(const struct session *session)
{
	return instruments_next_sample(session->instruments);
}

uint64_t session_window_start(const struct session *session)
{
	return session->window_start;
}

struct tuning *session_tuning(const struct session *session)
{
	return instruments_tuning(session->instruments);
}

void session_notice_toggle(struct session *session)
{
	notice(session, CHANGE_SETTINGS, clock_now());
}

void session_mark_workload(struct session *session, int pid)
{
	recorder_enter(session->recorder);
	instruments_mark_workload(session->instruments, pid);
	recorder_mark_workload(session->recorder, pid);
}

void session_end_workload(struct session *session, int status)
{
	session->has_workload = true;
	session->workload_status = status;
}

int session_check_recording(const struct session *session, struct error *error)
{
	return recorder_check(session->recorder, error);
}

int session_end_recording(struct session *session, struct error *error)
{
	return recorder_end(session->recorder, error);
}

static void add_notes(const struct session *session, const struct bundle_health *health,
		      struct result *result)
{
	if (session->fallback.format)
		result_add_note(result, "not_traced", session->fallback);
	watch_add_notes(session->watch, result);
	if (health->deaf_cpu >= 0)
		result_add_note(
			result, "cpu_not_traced",
			PHRASE(N_("CPU %s came online but cannot be traced (%s): its wakeups are missing."),
			       arena_printf(result->arena, "%d", health->deaf_cpu),
			       strerror(health->deaf_reason)));
}

static void add_bpf_notes(const struct session *session, const struct bpf_health *sums,
			  struct result *result)
{
	if (sums->without_account)
		result_add_note(
			result, "map_full",
			PHRASE(N_("The kernel's map of consumers was full: %s events are charged to \"unknown\". A shorter window or --source=perf names them all."),
			       arena_printf(result->arena, "%" PRIu64, sums->without_account)));
	if (session->bundle && bpf_source_is_built() && result->seconds >= MIN_SECONDS_FOR_A_RATE &&
	    result->health.events.value > MANY_EVENTS_PER_SECOND * result->seconds)
		result_add_note(
			result, "many_events",
			PHRASE_PLAIN(N_(
				"This machine is busy enough for tracing to slow it. --source=bpf gives the same figures at a fraction of the cost.")));
}

struct result *session_finish_window(struct session *session)
{
	uint64_t now = serve(session, true);
	struct bundle_health health = { .deaf_cpu = -1 };
	struct bpf_health sums = { 0 };

	if (session->bundle)
		health = bundle_take_health(session->bundle);
	if (session->bpf) {
		now = bpf_source_end_window(session->bpf);
		sums = bpf_source_take_health(session->bpf);
		health.kinds = sums.kinds;
		health.records = sums.events;
		health.lost = sums.lost;
	}

	const struct window_end end = {
		.now = now,
		.suspended_ns = session->suspended_ns,
		.started = window_date(session),
		.trace = { health.kinds, health.records, health.lost, health.truncated,
			   health.unknown, health.missing },
	};

	session->window_start = now;
	session->window_wall_start = clock_wall();
	session->suspended_ns = 0;

	recorder_enter(session->recorder);
	struct result *result = instruments_finish(session->instruments, &end);
	const size_t first_note = result->note_count;
	add_notes(session, &health, result);
	add_bpf_notes(session, &sums, result);
	if (session->stacks)
		stack_tracker_end_window(session->stacks, result);
	result->has_workload = session->has_workload;
	result->workload_status = session->workload_status;
	recorder_finish(session->recorder, &end, result, first_note);
	judge_window(session->judge, result);
	return result;
}
