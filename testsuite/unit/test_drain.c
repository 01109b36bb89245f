/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor does to the node's state, and what it stores of that. */
#include "common/util/text.h"
#include "janitor/drain/rule.h"
#include "janitor/drain/state_file.h"
#include "janitor/drain/stuck_steps.h"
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

#define expect(history, view, need, move)                                     \
	assert_int_equal(drain_decide(&(history), &(view), &(need), WALL_MS), \
			 move)

static struct drain_history after_our_drain(void)
{
	struct drain_history history = { 0 };

	expect(history, idle, early, DRAIN_NOTHING);
	expect(history, by_slurm, due, DRAIN_WRITE_OURS);
	assert_string_equal(history.ours, OURS);
	return history;
}

TEST(our_drain_is_written_once_and_lifted_when_nothing_is_stuck)
{
	struct drain_history history = after_our_drain();

	expect(history, by_us, due, DRAIN_NOTHING);
	assert_true(drain_is_resumable(&history));
	expect(history, by_us, (struct drain_need){ 0 }, DRAIN_NOTHING);
	expect(history, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_node_that_slurm_has_not_drained_is_drained_by_us)
{
	struct drain_history history = { 0 };

	expect(history, idle, due, DRAIN_NOTHING);
	expect(history, idle, overdue, DRAIN_WRITE_OURS);
	expect(history, by_us, gone, DRAIN_UNDRAIN);
}

TEST(an_earlier_drain_gets_its_reason_back_and_stays)
{
	struct drain_history history = { 0 };

	expect(history, by_admin, overdue, DRAIN_NOTHING);
	expect(history, by_slurm, due, DRAIN_WRITE_FOREIGN);
	assert_string_equal(history.foreign, "bad DIMM");
	expect(history, by_admin, gone, DRAIN_NOTHING);
}

TEST(a_later_drain_is_never_lifted_even_under_a_copy_of_our_reason)
{
	struct drain_history history = after_our_drain();

	expect(history, by_admin, gone, DRAIN_NOTHING);
	expect(history, by_us, gone, DRAIN_NOTHING);
}

TEST(a_node_that_is_down_or_rebooting_is_not_undrained)
{
	struct drain_history history = after_our_drain();
	struct drain_view view = by_us;

	view.held = true;
	expect(history, view, gone, DRAIN_NOTHING);
}

TEST(a_drain_is_not_lifted_if_the_state_before_it_is_not_known)
{
	struct drain_history history = { .seen_ms = WALL_MS - 8001,
					 .was_in_service = true };

	expect(history, by_slurm, due, DRAIN_WRITE_OURS);
	expect(history, by_us, gone, DRAIN_NOTHING);
}

TEST(a_lost_update_leaves_the_drain_ours)
{
	const struct drain_need other = { .reason = OURS "es", .stuck = true };
	struct drain_history history = after_our_drain();

	expect(history, by_us, other, DRAIN_WRITE_OURS);
	expect(history, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_damaged_time_in_the_state_counts_as_long_ago)
{
	struct drain_history history = { .seen_ms = INT64_MIN + WALL_MS,
					 .was_in_service = true };

	expect(history, by_slurm, due, DRAIN_WRITE_OURS);
	assert_false(drain_is_resumable(&history));
}

TEST(a_reason_is_not_written_while_slurm_is_about_to_replace_it)
{
	struct drain_history history = { 0 };
	struct drain_need need = due;

	need.in_burst = true;
	expect(history, idle, early, DRAIN_NOTHING);
	expect(history, by_slurm, need, DRAIN_NOTHING);
	expect(history, by_slurm, due, DRAIN_WRITE_OURS);
	expect(history, by_us, gone, DRAIN_UNDRAIN);
}

TEST(it_is_the_time_of_slurms_drain_that_counts_and_not_that_of_our_look)
{
	struct drain_history history = { .seen_ms = WALL_MS - 100000,
					 .was_in_service = true };
	struct drain_view view = by_slurm;

	view.reason_age_ms = 92000;
	expect(history, view, due, DRAIN_WRITE_OURS);
	expect(history, by_us, gone, DRAIN_UNDRAIN);
}

static void expect_fixture(const char *dir)
{
	struct janitor_state loaded;

	assert_int_equal(state_load(&loaded, dir), 0);
	assert_int_equal(loaded.history.seen_ms, WALL_MS);
	assert_true(loaded.history.was_in_service);
	assert_false(loaded.history.foreign_failing);
	assert_string_equal(loaded.history.foreign, "");
	assert_string_equal(loaded.history.ours, OURS);
	assert_int_equal(loaded.source.job_id, 17);
	assert_int_equal(loaded.source.uid, 1000);
	assert_string_equal(loaded.source.step, "0");
	assert_string_equal(loaded.source.user, "alice");
	expect(loaded.history, by_us, gone, DRAIN_UNDRAIN);
}

TEST(a_drain_is_blamed_on_the_oldest_step_that_is_overdue)
{
	static struct tracked_step slow = { .state = STEP_RESISTING,
					    .facts.report.has_reason = true,
					    .report.reason = "slow" };
	static struct tracked_step stuck = { .state = STEP_UNKILLABLE,
					     .facts.report.has_reason = true,
					     .report.reason = "stuck" };
	struct tracked_steps steps = TAILQ_HEAD_INITIALIZER(steps);
	struct read_schedule schedule = { 0 };

	TAILQ_INSERT_TAIL(&steps, &slow, link);
	TAILQ_INSERT_TAIL(&steps, &stuck, link);
	assert_string_equal(stuck_steps_gather(&steps, &schedule).reason,
			    "stuck");
	slow.state = STEP_UNKILLABLE;
	assert_string_equal(stuck_steps_gather(&steps, &schedule).reason,
			    "slow");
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
	assert_false(drain_is_resumable(&loaded.history));
	for (size_t i = 0; i < COUNT_OF(contents); i++) {
		put(STATE_FILE, contents[i]);
		assert_int_equal(state_load(&loaded, "."), -EBADMSG);
		assert_false(drain_is_resumable(&loaded.history));
	}
}

TEST(slurms_reason_for_a_launch_that_hangs_is_known_as_slurms)
{
	static const char *const reasons[] = {
		"Job step not running",
		"Job step not running (JobId=17 StepId=0)"
	};

	for (size_t i = 0; i < COUNT_OF(reasons); i++) {
		struct drain_view view = { .drained = true };

		text_copy(view.reason, sizeof(view.reason), reasons[i]);
		assert_true(drain_is_slurms(&view));
	}
	assert_false(drain_is_slurms(&(struct drain_view){
		.drained = true, .reason = "Job step not running, ask Bob" }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			slurms_reason_for_a_launch_that_hangs_is_known_as_slurms),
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
			a_reason_is_not_written_while_slurm_is_about_to_replace_it),
		SCRATCH_TEST(
			it_is_the_time_of_slurms_drain_that_counts_and_not_that_of_our_look),
		SCRATCH_TEST(
			a_drain_is_blamed_on_the_oldest_step_that_is_overdue),
		SCRATCH_TEST(a_state_of_version_1_is_read_and_written_back),
		SCRATCH_TEST(a_missing_damaged_or_newer_state_resumes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
