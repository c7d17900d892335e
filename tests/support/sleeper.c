/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A program whose stacks are known. Tests build it themselves, and find the lines by their marks.
 * Usage: sleeper sleep|wake|burn|signal|fork SECONDS
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define NS_PER_SECOND 1000000000L

/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): threads share them */
static int seconds;
static int ends[2];
static volatile unsigned long sink;
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables) */

static void advance(struct timespec *time, long ns)
{
	time->tv_sec += (time->tv_nsec + ns) / NS_PER_SECOND;
	time->tv_nsec = (time->tv_nsec + ns) % NS_PER_SECOND;
}

/* The compiler is free to inline this one. */
static void poll_mixer(void)
{
	struct timespec next;

	for (int i = 0; i < 100 * seconds; i++) {
		clock_gettime(CLOCK_MONOTONIC, &next);
		advance(&next, NS_PER_SECOND / 100);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL); /* fast */
	}
}

static KEPT void *check_mail(void *unused)
{
	for (int i = 0; i < 10 * seconds; i++)
		usleep(100000); /* slow */
	return unused;
}

static KEPT void *await_job(void *unused)
{
	char job;

	while (read(ends[0], &job, 1) == 1) /* await */
		sink++;
	return unused;
}

static KEPT void post_jobs(void)
{
	for (int i = 0; i < 100 * seconds; i++) {
		poll(NULL, 0, 10);
		sink += write(ends[1], "", 1); /* post */
	}
	close(ends[1]);
}

static long cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static KEPT void crunch(long until)
{
	while (cpu_ns() < until) {
		for (int i = 0; i < 1000000; i++)
			sink += sink >> 3;
	}
}

static KEPT void drain_zeros(long until)
{
	static char buffer[4 << 20];
	const int zeros = open("/dev/zero", O_RDONLY);

	while (cpu_ns() < until)
		sink += read(zeros, buffer, sizeof(buffer));
}

static KEPT void on_signal(int number)
{
	sink += poll(NULL, 0, 5) + number;
}

static KEPT void raise_signals(void)
{
	signal(SIGUSR1, on_signal);
	for (int i = 0; i < 20; i++)
		raise(SIGUSR1);
}

static KEPT void nap_in_children(void)
{
	for (int i = 0; i < 20; i++) {
		if (fork() == 0)
			_exit(poll(NULL, 0, 5)); /* child */
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 3 || pipe(ends) < 0)
		return 2;
	seconds = (int)strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "sleep") == 0) {
		pthread_create(&thread, NULL, check_mail, NULL);
		poll_mixer(); /* caller */
		pthread_join(thread, NULL);
	} else if (strcmp(argv[1], "wake") == 0) {
		pthread_create(&thread, NULL, await_job, NULL);
		post_jobs();
		pthread_join(thread, NULL);
	} else if (strcmp(argv[1], "burn") == 0) {
		crunch(seconds * NS_PER_SECOND * 3 / 4);
		drain_zeros(seconds * NS_PER_SECOND);
	} else if (strcmp(argv[1], "signal") == 0) {
		raise_signals();
	} else {
		nap_in_children();
	}
	return 0;
}
