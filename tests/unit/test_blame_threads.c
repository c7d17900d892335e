/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rules of blame where an interrupt leaves its work to a thread, one story each. */
#include <string.h>

#include "support/blame_scenes.h"

#define KERNEL_THREAD 24
#define RIDER 19
#define PROGRAM 6
#define PARENT 4

static void run_thread(struct story *story, const char *name)
{
	story_wake_named(story, KERNEL_THREAD, name);
	story->contexts[story->cpu] = CONTEXT_TASK;
	story_switch(story, KERNEL_THREAD);
}

static void run_kernel_timer(struct story *story, const char *function)
{
	story_enter_softirq(story, SOFTIRQ_TIMER);
	story_call(story, EVENT_TIMER_ENTRY, function, false);
	story_tell(story, (struct event){ .kind = EVENT_TIMER_EXIT });
	story_leave_softirq(story);
}

static const char *waker_of(const struct result *result, const char *name)
{
	for (size_t i = 0; i < result->link_count; i++) {
		if (strcmp(result->consumers[result->links[i].to].name, name) == 0)
			return result->consumers[result->links[i].from].name;
	}
	return "nobody";
}

TEST(a_device_is_the_cause_through_its_handlers_thread)
{
	struct story *story = story_new();

	story_wake_up(story, 0);
	story_enter_irq(story, 130, "wifi");
	story_tell(story, (struct event){ .kind = EVENT_IRQ_EXIT });
	run_thread(story, "irq/130-wifi");
	hand_over(story, 1, 5);
	story_finish(story);
	assert_blame("wifi", 0, 2);
	assert_blame("irq/130-wifi", 1, 0);
	assert_blame("t5", 1, 0);
	story_free(story);
}

TEST(an_interrupted_softirq_is_not_the_waker_of_a_handlers_thread)
{
	struct story *story = story_new();

	story_wake_up(story, 0);
	story_enter_softirq(story, SOFTIRQ_RCU);
	story_enter_irq(story, 130, "wifi");
	story_tell(story, (struct event){ .kind = EVENT_IRQ_EXIT });
	run_thread(story, "irq/130-wifi");
	assert_string_equal(waker_of(story_finish(story), "irq/130-wifi"), "wifi");
	story_free(story);
}

TEST(a_handlers_thread_that_is_woken_later_is_not_the_devices_doing)
{
	struct story *story = story_new();

	wake_by_own_timer(story, 0, 5, "hrtimer_wakeup");
	story_enter_irq(story, 40, "eth0");
	story_leave_interrupt(story);
	/* With no context, only the event in between shows that the handler is over. */
	story->contexts[0] = CONTEXT_UNKNOWN;
	story_wake(story, 6);
	run_thread(story, "irq/130-wifi");
	assert_string_equal(waker_of(story_finish(story), "irq/130-wifi"), "t5");
	assert_string_equal(waker_of(story->result, "t6"), "t5");
	story_free(story);
}

TEST(a_softirq_left_to_its_thread_takes_nothing_from_the_task)
{
	struct story *story = story_new();

	story_enter_timer(story, 0, "hrtimer_wakeup");
	story_wake(story, 5);
	story_tell(story, (struct event){ .kind = EVENT_TIMER_EXIT });
	story_call(story, EVENT_TIMER_ENTRY, TICK, false);
	raise_softirq(story, SOFTIRQ_RCU);
	story_leave_timer(story);
	story_enter_softirq(story, SOFTIRQ_RCU);
	raise_softirq(story, SOFTIRQ_RCU);
	story_tell(story, (struct event){ .kind = EVENT_SOFTIRQ_EXIT });
	run_thread(story, "ksoftirqd/0");
	story_enter_softirq(story, SOFTIRQ_RCU);
	story_leave_softirq(story);
	story_switch(story, 5);
	story_finish(story);
	assert_blame("t5", 1, 1);
	assert_blame("ksoftirqd/0", 0, 0);
	assert_blame("unknown", 0, 0);
	story_free(story);
}

TEST(a_timer_that_runs_in_a_softirq_thread_is_still_the_cause)
{
	static const char *const threads[] = { "ksoftirqd/0", "ktimers/0" };

	for (size_t i = 0; i < COUNT_OF(threads); i++) {
		struct story *story = story_new();

		story_enter_timer(story, 0, TICK);
		raise_softirq(story, SOFTIRQ_TIMER);
		story_leave_timer(story);
		run_thread(story, threads[i]);
		run_kernel_timer(story, "blink");
		story_sleep(story);
		story_finish(story);
		assert_blame("blink", 1, 1);
		assert_blame(threads[i], 0, 0);
		story_free(story);
	}
}

TEST(an_interrupted_task_is_not_the_waker_of_such_threads)
{
	static const char *const threads[] = { "ksoftirqd/0", "irq/40-eth0" };

	for (size_t i = 0; i < COUNT_OF(threads); i++) {
		struct story *story = story_new();

		wake_by_own_timer(story, 0, 5, "hrtimer_wakeup");
		story_enter_irq(story, 40, "eth0");
		raise_softirq(story, SOFTIRQ_NET_RX);
		story_tell(story, (struct event){ .kind = EVENT_IRQ_EXIT });
		run_thread(story, threads[i]);
		assert_string_equal(waker_of(story_finish(story), threads[i]), "eth0");
		story_free(story);
	}
}

TEST(a_program_named_like_a_softirq_thread_is_blamed_like_any_other)
{
	struct story *story = story_new();

	story_wake_up(story, 1);
	story_enter_irq(story, 40, "eth0");
	raise_softirq(story, SOFTIRQ_NET_RX);
	story_wake_named(story, 7, "ksoftirqd/1");
	story_leave_interrupt(story);
	story_switch(story, 7);
	story_finish(story);
	assert_blame("ksoftirqd/1", 1, 0);
	story_free(story);
}

/* A task is interrupted by a device, and its next traced act is to wake the program. */
static void assert_woken_by_the_task(struct story *story, const char *name,
				     enum event_context context)
{
	wake_by_own_timer(story, 0, 5, "hrtimer_wakeup");
	story_enter_irq(story, 40, "nvme");
	raise_softirq(story, SOFTIRQ_NET_RX);
	story_leave_interrupt(story);
	story->contexts[0] = context;
	story_wake_named(story, PROGRAM, name);
	assert_string_equal(waker_of(story_finish(story), name), "t5");
}

static void describe_program(struct story *story, int pid)
{
	const struct process_info program = { .pid = pid, .name = "shell", .known_program = true };

	accountant_describe(story->accountant, &program, (struct id_list){ 0 });
}

static void know_from_proc(struct story *story)
{
	describe_program(story, PROGRAM);
}

static void know_from_its_parent(struct story *story)
{
	describe_program(story, PARENT);
	wake_by_own_timer(story, 1, PARENT, "hrtimer_wakeup");
	story_fork(story, PROGRAM, "shell", false);
}

static void know_from_its_parents_exec(struct story *story)
{
	wake_by_own_timer(story, 1, PARENT, "hrtimer_wakeup");
	story_tell(story, (struct event){ .kind = EVENT_EXEC, .task.tid = PARENT });
	story_fork(story, PROGRAM, "shell", false);
}

TEST(a_known_program_is_not_taken_for_such_a_thread)
{
	static const char *const names[] = { "irq/helper", "ksoftirqd/9", "ktimers/9" };
	static void (*const ways[])(struct story *) = { know_from_proc, know_from_its_parent,
							know_from_its_parents_exec };

	for (size_t name = 0; name < COUNT_OF(names); name++) {
		for (size_t way = 0; way < COUNT_OF(ways); way++) {
			struct story *story = story_new();

			ways[way](story);
			assert_woken_by_the_task(story, names[name], CONTEXT_UNKNOWN);
			story_free(story);
		}
	}
}

TEST(a_wake_from_a_task_is_no_handlers_even_with_no_word_from_proc)
{
	struct story *story = story_new();

	assert_woken_by_the_task(story, "irq/helper", CONTEXT_TASK);
	story_free(story);
}

static void tick_with_a_rider(struct story *story)
{
	story_enter_timer(story, 0, TICK);
	raise_softirq(story, SOFTIRQ_TIMER);
	story_wake_named(story, RIDER, "rcuc/0");
	story_leave_timer(story);
}

TEST(a_rider_that_runs_before_the_softirq_thread_takes_nothing_from_its_timer)
{
	struct story *story = story_new();

	tick_with_a_rider(story);
	story_wake_named(story, KERNEL_THREAD, "ktimers/0");
	story_switch(story, RIDER);
	story_switch(story, KERNEL_THREAD);
	run_kernel_timer(story, "blink");
	story_sleep(story);
	story_finish(story);
	assert_blame("blink", 1, 1);
	assert_blame("rcuc/0", 0, 0);
	story_free(story);
}

TEST(a_timer_of_a_later_tick_did_not_wake_the_cpu)
{
	struct story *story = story_new();

	tick_with_a_rider(story);
	run_thread(story, "ktimers/0");
	story_enter_softirq(story, SOFTIRQ_TIMER);
	story_leave_softirq(story);
	story_switch(story, RIDER);

	story_wait(story, 4000);
	story_enter_vector(story, VECTOR_LOCAL_TIMER);
	story_call(story, EVENT_TIMER_ENTRY, TICK, false);
	raise_softirq(story, SOFTIRQ_TIMER);
	story_leave_timer(story);
	run_thread(story, "ktimers/0");
	run_kernel_timer(story, "blink");
	story_sleep(story);
	story_finish(story);
	assert_blame("rcuc/0", 1, 0);
	assert_blame(TICK, 0, 1);
	story_free(story);
}

TEST(neither_softirq_thread_is_the_first_task_when_both_are_woken)
{
	struct story *story = story_new();

	story_enter_timer(story, 0, TICK);
	raise_softirq(story, SOFTIRQ_TIMER);
	raise_softirq(story, SOFTIRQ_SCHED);
	story_leave_timer(story);
	story_wake_named(story, 20, "ksoftirqd/0");
	run_thread(story, "ktimers/0");
	story_enter_softirq(story, SOFTIRQ_TIMER);
	story_leave_softirq(story);
	story_enter_softirq(story, SOFTIRQ_SCHED);
	story_leave_softirq(story);
	story_switch(story, 20);
	story_sleep(story);
	story_finish(story);
	assert_blame(TICK, 1, 1);
	story_free(story);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_device_is_the_cause_through_its_handlers_thread),
		cmocka_unit_test(an_interrupted_softirq_is_not_the_waker_of_a_handlers_thread),
		cmocka_unit_test(a_handlers_thread_that_is_woken_later_is_not_the_devices_doing),
		cmocka_unit_test(a_softirq_left_to_its_thread_takes_nothing_from_the_task),
		cmocka_unit_test(a_timer_that_runs_in_a_softirq_thread_is_still_the_cause),
		cmocka_unit_test(an_interrupted_task_is_not_the_waker_of_such_threads),
		cmocka_unit_test(a_program_named_like_a_softirq_thread_is_blamed_like_any_other),
		cmocka_unit_test(a_known_program_is_not_taken_for_such_a_thread),
		cmocka_unit_test(a_wake_from_a_task_is_no_handlers_even_with_no_word_from_proc),
		cmocka_unit_test(
			a_rider_that_runs_before_the_softirq_thread_takes_nothing_from_its_timer),
		cmocka_unit_test(a_timer_of_a_later_tick_did_not_wake_the_cpu),
		cmocka_unit_test(neither_softirq_thread_is_the_first_task_when_both_are_woken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
