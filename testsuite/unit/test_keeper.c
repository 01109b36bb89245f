/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's dealings with a controller, which is faked. */
#include <stdatomic.h>

#include "common/slurm/controller.h"
#include "plugins/proctrack/cgroup2x/janitor/keeper.h"
#include "plugins/proctrack/cgroup2x/janitor/state.h"
#include "support/calls.h"
#include "support/capture.h"
#include "support/scratch.h"
#include "support/unit.h"

#define OURS "Kill task failed: step 17.0 has 1 stuck process"

/* The keeper makes one call at a time. */
static struct controller {
	struct drain_view node;
	struct janitor_state stored; /* on disk at the last change */
	atomic_bool hangs;
	atomic_int reads;
	atomic_int changes;
} controller;

static struct office office;

static const struct agenda calm = { .view_due_ms = NEVER_MS };
static const struct agenda stuck = { .stuck = true, .view_due_ms = NEVER_MS };
static const struct agenda overdue = { .stuck = true,
				       .must_drain = true,
				       .view_due_ms = NEVER_MS,
				       .reason = OURS,
				       .reason_is_stuck = true };

int controller_view_node(const char *node, struct drain_view *view)
{
	(void)node;
	controller.reads++;
	while (controller.hangs)
		clock_nap_ms(1);
	*view = controller.node;
	return 0;
}

int controller_change_node(const char *node, enum node_change change,
			   const char *reason)
{
	(void)node;
	state_load(&controller.stored, ".");
	controller.node.drained = change == NODE_DRAIN;
	text_copy(controller.node.reason, DRAIN_REASON_SIZE,
		  change == NODE_UNDRAIN ? "" : reason);
	controller.changes++;
	return 0;
}

static struct keeper *start_slurmd(void)
{
	office = (struct office){ .site = { .node = "node1", .spool_dir = "." },
				  .reporter = capture_open(-1, false) };
	settings_init(&office.site.settings);
	office.site.settings.value[SETTING_AUTO_RESUME] = 1;
	return keeper_create(&office);
}

static void stop_slurmd(struct keeper *keeper)
{
	keeper_destroy(keeper);
	capture_close(office.reporter);
}

/* One round, and then how often the record has this text. */
static size_t attend(struct keeper *keeper, const struct agenda *agenda,
		     const char *text)
{
	keeper_attend(keeper, &office, agenda);
	return count_in("events", text);
}

static void drain_and_stop(void)
{
	struct keeper *keeper = start_slurmd();

	controller = (struct controller){ 0 };
	AWAIT(attend(keeper, &overdue, "\"event\":\"drain\""));
	stop_slurmd(keeper);
}

TEST(a_healthy_node_sends_the_controller_nothing)
{
	struct keeper *keeper = start_slurmd();

	controller = (struct controller){ 0 };
	assert_false(keeper_attend(keeper, &office, &calm));
	stop_slurmd(keeper);
	assert_int_equal(controller.reads + controller.changes, 0);
}

TEST(a_drain_is_on_disk_before_it_is_sent_and_is_sent_once)
{
	drain_and_stop();
	assert_string_equal(controller.node.reason, OURS);
	assert_string_equal(controller.stored.memory.ours, OURS);
	assert_int_equal(controller.changes, 1);
}

TEST(a_restarted_slurmd_resumes_the_node_once_nothing_is_stuck)
{
	struct keeper *keeper;

	drain_and_stop();
	keeper = start_slurmd();
	assert_false(keeper_attend(keeper, &office, &stuck));
	AWAIT(attend(keeper, &calm, "\"event\":\"resume\""));
	stop_slurmd(keeper);
	assert_false(controller.node.drained);
}

TEST(a_reason_that_an_administrator_set_meanwhile_stands)
{
	struct keeper *keeper;

	drain_and_stop();
	text_copy(controller.node.reason, DRAIN_REASON_SIZE, "bad DIMM");
	keeper = start_slurmd();
	AWAIT(!keeper_attend(keeper, &office, &calm));
	stop_slurmd(keeper);
	assert_int_equal(controller.changes, 1);
}

TEST(a_controller_that_hangs_gets_one_call_and_holds_nothing_up)
{
	struct keeper *keeper = start_slurmd();

	controller = (struct controller){ .hangs = true };
	for (int i = 0; i < 10; i++)
		assert_true(keeper_attend(keeper, &office, &overdue));
	keeper_destroy(keeper);
	controller.hangs = false;
	capture_close(office.reporter);
	assert_int_equal(controller.reads, 1);
	assert_int_equal(controller.changes, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_healthy_node_sends_the_controller_nothing),
		SCRATCH_TEST(
			a_drain_is_on_disk_before_it_is_sent_and_is_sent_once),
		SCRATCH_TEST(
			a_restarted_slurmd_resumes_the_node_once_nothing_is_stuck),
		SCRATCH_TEST(
			a_reason_that_an_administrator_set_meanwhile_stands),
		SCRATCH_TEST(
			a_controller_that_hangs_gets_one_call_and_holds_nothing_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
