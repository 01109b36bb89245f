/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parent of a retry loop, on a fake step and a made-up clock. */
#include <signal.h>

#include "plugins/task/cgroup2x/storm/retries.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "support/calls.h"
#include "support/rig.h"
#include "support/scratch.h"
#include "support/unit.h"

static const struct storm_rule rule = { .action = STORM_BACKOFF, .rounds = 2 };
static struct rig rig;
static struct holder *holder;
static struct retries *retries;

static void open_step(void)
{
	rig_open(&rig, NULL);
	rig.step.reporter->debug = true;
	rig.task->waits = true;
	fake_update(rig.task);
	assert_int_equal(holder_create(&holder, &rig.step, false), 0);
}

/*
 * The holder's thread has the real clock, and so does nothing in these tests.
 */
static void start_watch(void)
{
	open_step();
	calls_simulate_time(0, NULL);
	clock_sleep_ms(3600 * SECOND_MS);
	assert_int_equal(
		retries_create(&retries, &rig.step, &rule, holder,
			       &(struct pidlist){ .pids = &rig.task->pid,
						  .count = 1 }),
		0);
}

static void close_step(void)
{
	retries_destroy(retries);
	retries = NULL;
	holder_destroy(holder);
	rig_close(&rig);
}

static void scan_after(int64_t span_ms)
{
	clock_sleep_ms(span_ms);
	retries_look(retries, clock_now_ms());
	retries_act(retries, NEVER_MS);
}

static struct fake_process *run(const char *command)
{
	struct fake_process *child = fake_spawn(&(struct fake_process){
		.command = command, .parent = rig.task->pid });

	scan_after(2);
	return child;
}

static void kill_attempt(struct fake_process *attempt)
{
	children_add_victim(retries_children(retries), attempt->pid, "worker");
	fake_become_zombie(attempt, SIGKILL);
	scan_after(2);
}

static void prove_loop(void)
{
	for (uint32_t i = 0; i < rule.rounds; i++) {
		struct fake_process *attempt = run("hog 100");

		assert_false(rig.task->held);
		kill_attempt(attempt);
		fake_exit(attempt);
	}
}

TEST(the_parent_hears_of_a_failure_after_the_gap)
{
	struct fake_process *attempt;

	start_watch();
	prove_loop();
	attempt = run("hog 100");
	assert_true(rig.task->held && !attempt->held);
	kill_attempt(attempt);
	scan_after(990);
	assert_true(rig.task->held);
	scan_after(10);
	assert_false(rig.task->held);
	assert_string_equal(retries_summarize(retries).slowed, "worker");
	assert_int_equal(holder_summarize(holder).holds, 1);
	close_step();
}

TEST(the_parent_hears_of_a_success_at_once_whatever_kills_are_unread)
{
	start_watch();
	prove_loop();
	fake_become_zombie(run("hog 100"), 0);
	assert_true(rig.task->held);
	retries_look(retries, clock_now_ms());
	retries_act(retries, 0);
	assert_false(rig.task->held);
	assert_int_equal(holder_summarize(holder).holds, 0);
	close_step();
}

TEST(the_exit_of_another_child_lets_the_parent_go)
{
	struct fake_process *other;

	start_watch();
	other = run("server");
	prove_loop();
	kill_attempt(run("hog 100"));
	assert_true(rig.task->held);
	fake_become_zombie(other, 0);
	scan_after(2);
	assert_false(rig.task->held);
	close_step();
}

TEST(an_attempt_that_is_first_seen_dying_leaves_the_proof_as_it_is)
{
	struct fake_process *unseen;

	start_watch();
	prove_loop();
	unseen = fake_spawn(&(struct fake_process){
		.parent = rig.task->pid, .pending = SIGNAL_BIT(SIGKILL) });
	scan_after(300);
	fake_exit(unseen);
	scan_after(300);
	run("hog 100");
	assert_true(rig.task->held);
	close_step();
}

/* Kill a child that has run another program since it was last read. */
static void kill_unread(struct fake_process *child, const char *name)
{
	children_add_victim(retries_children(retries), child->pid, name);
	fake_become_zombie(child, SIGKILL);
	scan_after(2);
}

/*
 * Prove a loop, and let one attempt escape: its parent is not frozen while it
 * is still a launcher, and it dies before it is read again.
 */
static void let_attempt_escape(void)
{
	struct fake_process *attempt;

	prove_loop();
	attempt = run("nice hog 100");
	assert_false(rig.task->held);
	kill_unread(attempt, "hog");
	fake_exit(attempt);
}

TEST(after_an_escape_the_parent_is_frozen_before_the_last_exec)
{
	start_watch();
	let_attempt_escape();
	run("nice hog 100");
	assert_true(rig.task->held);
	/* A child that goes on as another command is no attempt. */
	scan_after(CHILD_TRIVIAL_MS);
	assert_false(rig.task->held);
	close_step();
}

/* Start a launcher, which a scan reads before it runs the loop's program. */
static struct fake_process *run_launcher(void)
{
	struct fake_process *child = run("nice hog 100");

	text_copy(children_find(retries_children(retries), child->pid)->name,
		  PROC_NAME_SIZE, "nice");
	return child;
}

/* Whether a gap follows an unread victim with this name. */
static bool has_gap_after_unread(const char *name)
{
	struct fake_process *attempt = run_launcher();
	bool has_gap;

	kill_unread(attempt, name);
	has_gap = rig.task->held;
	while (rig.task->held)
		scan_after(HOLD_POLL_MS);
	fake_exit(attempt);
	return has_gap;
}

TEST(a_few_unread_retries_get_a_gap_but_add_no_proof)
{
	start_watch();
	let_attempt_escape();
	assert_false(has_gap_after_unread("other"));
	for (int i = 0; i < UNREAD_GAPS_MAX; i++)
		assert_true(has_gap_after_unread("worker"));
	assert_false(has_gap_after_unread("worker"));
	assert_int_equal(retries_summarize(retries).most_failures, rule.rounds);
	close_step();
}

TEST(a_quick_success_ends_the_loop_if_it_ran_the_program_unread)
{
	struct fake_process *tool;

	start_watch();
	let_attempt_escape();
	/* This has the victims' name too, but was read as another command. */
	tool = run("hog --version");
	fake_become_zombie(tool, 0);
	scan_after(2);
	fake_exit(tool);
	assert_int_equal(retries_summarize(retries).most_failures, rule.rounds);
	fake_become_zombie(run_launcher(), 0);
	scan_after(2);
	assert_false(rig.task->held);
	assert_int_equal(retries_summarize(retries).most_failures, 0);
	close_step();
}

TEST(a_parent_that_was_caught_outside_its_wait_is_let_go)
{
	start_watch();
	prove_loop();
	rig.task->leaves_wait = true;
	run("hog 100");
	assert_false(rig.task->leaves_wait || rig.task->held);
	close_step();
	assert_contains(get("log"), "was caught outside its wait");
}

TEST(a_signal_lets_the_parent_go_and_keeps_holds_off)
{
	open_step();
	assert_true(holder_add_thread(holder, rig.task->pid, NEVER_MS));
	rig.task->pending = SIGNAL_BIT(SIGINT);
	fake_update(rig.task);
	AWAIT(!rig.task->held);
	assert_false(holder_prepare(holder, rig.task->pid));
	close_step();
}

TEST(a_hold_ends_although_the_monitor_is_stuck_on_a_process)
{
	open_step();
	assert_true(holder_add_thread(holder, rig.task->pid,
				      clock_now_ms() + HOLD_LEASE_MS));
	AWAIT(!rig.task->held);
	assert_false(holder_extend(holder, rig.task->pid, NEVER_MS));
	close_step();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_parent_hears_of_a_failure_after_the_gap),
		SCRATCH_TEST(
			the_parent_hears_of_a_success_at_once_whatever_kills_are_unread),
		SCRATCH_TEST(the_exit_of_another_child_lets_the_parent_go),
		SCRATCH_TEST(
			an_attempt_that_is_first_seen_dying_leaves_the_proof_as_it_is),
		SCRATCH_TEST(
			after_an_escape_the_parent_is_frozen_before_the_last_exec),
		SCRATCH_TEST(a_few_unread_retries_get_a_gap_but_add_no_proof),
		SCRATCH_TEST(
			a_quick_success_ends_the_loop_if_it_ran_the_program_unread),
		SCRATCH_TEST(
			a_parent_that_was_caught_outside_its_wait_is_let_go),
		SCRATCH_TEST(a_signal_lets_the_parent_go_and_keeps_holds_off),
		SCRATCH_TEST(
			a_hold_ends_although_the_monitor_is_stuck_on_a_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
