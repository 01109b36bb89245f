/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's decisions: when it acts, and what it does to the node. */
#include "common/policy/drain.h"
#include "common/policy/ending.h"
#include "common/util/text.h"
#include "plugins/proctrack/cgroup2x/janitor/state.h"
#include "support/scratch.h"
#include "support/unit.h"

#define OURS "Kill task failed: step 17.0 has 1 stuck process"
#define WALL_MS INT64_C(1800000000000)

static const struct drain_view idle = { 0 };
static const struct drain_view by_slurm = { .drained = true,
					    .reason = "Kill task failed" };
static const struct drain_view by_us = { .drained = true, .reason = OURS };
static const struct drain_view by_admin = { .drained = true,
					    .reason = "bad DIMM" };

static const struct drain_need early = { .stuck = true };
static const struct drain_need due = { .reason = OURS, .stuck = true };
static const struct drain_need overdue = { .reason = OURS,
					   .must_drain = true,
					   .stuck = true };
static const struct drain_need gone = { .auto_resume = true };

#define expect(memory, view, need, move)                                     \
	assert_int_equal(drain_decide(&(memory), &(view), &(need), WALL_MS), \
			 move)

static struct drain_memory after_our_drain(void)
{
	struct drain_memory memory = { 0 };

	expect(memory, idle, early, DRAIN_NOTHING);
	expect(memory, by_slurm, due, DRAIN_WRITE_OURS);
	assert_string_equal(memory.ours, OURS);
	return memory;
}

TEST(our_drain_is_written_once_and_lifted_when_nothing_is_stuck)
{
	struct drain_memory memory = after_our_drain();

	expect(memory, by_us, due, DRAIN_NOTHING);
	assert_true(drain_is_resumable(&memory));
	expect(memory, by_us, (struct drain_need){ 0 }, DRAIN_NOTHING);
	expect(memory, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_node_that_slurm_has_not_drained_is_drained_by_us)
{
	struct drain_memory memory = { 0 };

	expect(memory, idle, due, DRAIN_NOTHING);
	expect(memory, idle, overdue, DRAIN_WRITE_OURS);
	expect(memory, by_us, gone, DRAIN_UNDRAIN);
}

TEST(an_earlier_drain_gets_its_reason_back_and_stays)
{
	struct drain_memory memory = { 0 };

	expect(memory, by_admin, overdue, DRAIN_NOTHING);
	expect(memory, by_slurm, due, DRAIN_WRITE_FOREIGN);
	assert_string_equal(memory.foreign, "bad DIMM");
	expect(memory, by_admin, gone, DRAIN_NOTHING);
}

TEST(a_later_drain_is_never_lifted_even_under_a_copy_of_our_reason)
{
	struct drain_memory memory = after_our_drain();

	expect(memory, by_admin, gone, DRAIN_NOTHING);
	expect(memory, by_us, gone, DRAIN_NOTHING);
}

TEST(a_node_that_is_down_or_rebooting_is_not_undrained)
{
	struct drain_memory memory = after_our_drain();
	struct drain_view view = by_us;

	view.held = true;
	expect(memory, view, gone, DRAIN_NOTHING);
}

TEST(a_drain_is_not_lifted_if_the_state_before_it_is_not_known)
{
	struct drain_memory memory = { .seen_ms = WALL_MS - 60001,
				       .was_in_service = true };

	expect(memory, by_slurm, due, DRAIN_WRITE_OURS);
	expect(memory, by_us, gone, DRAIN_NOTHING);
}

TEST(a_lost_update_leaves_the_drain_ours)
{
	const struct drain_need other = { .reason = OURS "es", .stuck = true };
	struct drain_memory memory = after_our_drain();

	expect(memory, by_us, other, DRAIN_WRITE_OURS);
	expect(memory, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_damaged_time_in_the_state_counts_as_long_ago)
{
	struct drain_memory memory = { .seen_ms = INT64_MIN + WALL_MS,
				       .was_in_service = true };

	expect(memory, by_slurm, due, DRAIN_WRITE_OURS);
	assert_false(drain_is_resumable(&memory));
}

static const struct ending running = { .kill_wait_ms = 30000,
				       .timeout_ms = 60000,
				       .stepd_lives = true };

TEST(a_running_job_is_left_alone_with_or_without_its_slurmstepd)
{
	struct ending ending = running;

	for (int lives = 0; lives <= 1; lives++) {
		ending.stepd_lives = lives;
		assert_int_equal(ending_kill_ms(&ending), NEVER_MS);
		assert_int_equal(ending_drain_ms(&ending), NEVER_MS);
		assert_int_equal(ending_view_ms(&ending, 0), NEVER_MS);
	}
}

TEST(a_fork_bomb_is_killed_when_its_job_ends_and_drains_no_sooner)
{
	struct ending ending = running;

	ending.forfeits_grace = true;
	assert_int_equal(ending_kill_ms(&ending), NEVER_MS);
	ending.job_over = true;
	ending.job_ended_ms = 100000;
	assert_int_equal(ending_kill_ms(&ending), 0);
	ending.killed_ms = 100000;
	assert_int_equal(ending_drain_ms(&ending), 195000);
}

TEST(an_ended_job_keeps_its_kill_wait_while_slurmstepd_lives)
{
	struct ending ending = running;

	ending.job_over = true;
	ending.job_ended_ms = 100000;
	assert_int_equal(ending_kill_ms(&ending), 133000);
	ending.stepd_failing = true;
	assert_int_equal(ending_kill_ms(&ending), 130000);
	ending.killed_ms = 130000;
	assert_int_equal(ending_drain_ms(&ending), 195000);
	ending.stepd_lives = false;
	assert_int_equal(ending_kill_ms(&ending), 0);
	assert_int_equal(ending_drain_ms(&ending), 190000);
}

TEST(a_step_that_has_emptied_is_not_drained_for)
{
	struct ending ending = running;

	ending.waiting_ms = 100000;
	assert_int_equal(ending_drain_ms(&ending), 165000);
	ending.emptied = true;
	assert_int_equal(ending_drain_ms(&ending), NEVER_MS);
}

TEST(the_node_is_read_on_both_sides_of_slurms_timer)
{
	static const int64_t views_ms[] = { 157000, 159200, 161300,
					    163000, 168000, NEVER_MS };
	struct ending ending = running;
	int64_t viewed_ms = 0;

	ending.waiting_ms = 100000;
	for (size_t i = 0; i < COUNT_OF(views_ms); i++) {
		viewed_ms = ending_view_ms(&ending, viewed_ms);
		assert_int_equal(viewed_ms, views_ms[i]);
	}
}

static void expect_fixture(const char *dir)
{
	struct janitor_state loaded;

	assert_int_equal(state_load(&loaded, dir), 0);
	assert_int_equal(loaded.memory.seen_ms, WALL_MS);
	assert_true(loaded.memory.was_in_service);
	assert_false(loaded.memory.foreign_failing);
	assert_string_equal(loaded.memory.foreign, "");
	assert_string_equal(loaded.memory.ours, OURS);
	assert_int_equal(loaded.source.job_id, 17);
	assert_int_equal(loaded.source.uid, 1000);
	assert_string_equal(loaded.source.step, "0");
	assert_string_equal(loaded.source.user, "alice");
	expect(loaded.memory, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_state_of_version_1_is_read_and_written_back)
{
	const char *fixtures = getenv("FIXTURES"); /* from "make check" */
	struct janitor_state loaded;
	struct text dir = { 0 };

	text_add(&dir, "%s/state-1", fixtures ? fixtures : "$FIXTURES");
	expect_fixture(dir.str);
	state_load(&loaded, dir.str);
	put("precious", "kept");
	assert_int_equal(symlink("precious", STATE_FILE ".new"), 0);
	assert_int_equal(state_save(&loaded, "."), 0);
	expect_fixture(".");
	assert_string_equal(get("precious"), "kept");
}

TEST(a_missing_damaged_or_newer_state_resumes_nothing)
{
	static const char *const contents[] = {
		"", "[1]",
		"{\"version\":1,\"was_in_service\":true,\"ours\":\"K",
		"{\"version\":2,\"was_in_service\":true,\"ours\":\"K\"}"
	};
	struct janitor_state loaded;

	assert_int_equal(state_load(&loaded, "."), 0);
	assert_false(drain_is_resumable(&loaded.memory));
	for (size_t i = 0; i < COUNT_OF(contents); i++) {
		put(STATE_FILE, contents[i]);
		assert_int_equal(state_load(&loaded, "."), -EBADMSG);
		assert_false(drain_is_resumable(&loaded.memory));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			our_drain_is_written_once_and_lifted_when_nothing_is_stuck),
		SCRATCH_TEST(
			a_node_that_slurm_has_not_drained_is_drained_by_us),
		SCRATCH_TEST(an_earlier_drain_gets_its_reason_back_and_stays),
		SCRATCH_TEST(
			a_later_drain_is_never_lifted_even_under_a_copy_of_our_reason),
		SCRATCH_TEST(a_node_that_is_down_or_rebooting_is_not_undrained),
		SCRATCH_TEST(
			a_drain_is_not_lifted_if_the_state_before_it_is_not_known),
		SCRATCH_TEST(a_lost_update_leaves_the_drain_ours),
		SCRATCH_TEST(a_damaged_time_in_the_state_counts_as_long_ago),
		SCRATCH_TEST(
			a_running_job_is_left_alone_with_or_without_its_slurmstepd),
		SCRATCH_TEST(
			an_ended_job_keeps_its_kill_wait_while_slurmstepd_lives),
		cmocka_unit_test(
			a_fork_bomb_is_killed_when_its_job_ends_and_drains_no_sooner),
		SCRATCH_TEST(a_step_that_has_emptied_is_not_drained_for),
		SCRATCH_TEST(the_node_is_read_on_both_sides_of_slurms_timer),
		SCRATCH_TEST(a_state_of_version_1_is_read_and_written_back),
		SCRATCH_TEST(a_missing_damaged_or_newer_state_resumes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
