/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's timetable, and its reads of the node's state. */
#include "janitor/drain/schedule.h"
#include "janitor/drain/thresholds.h"
#include "janitor/steps/timeline.h"
#include "support/unit.h"

#define S(seconds) ((seconds)*SECOND_MS)
#define NEVER NEVER_MS

static const struct step_timeouts defaults = { .kill_wait_ms = S(30),
					       .timeout_ms = S(60) };

TEST(each_kind_of_end_has_its_times)
{
	/* clang-format off */
	static const struct {
		struct step_history history;
		int64_t now_ms;
		int64_t kill_ms, helpers_ms, drain_ms;
	} rows[] = {
		/* The job runs, with and without its slurmstepd. */
		{ { .term_ms = S(1) },
		  S(999), NEVER, NEVER, NEVER },
		{ { .stepd_gone_ms = S(1) },
		  S(999), NEVER, NEVER, NEVER },
		/* It is cancelled, with and without. */
		{ { .job_over_ms = S(100), .term_ms = S(100) },
		  S(131), S(132), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(100),
		    .stepd_gone_ms = S(1) },
		  S(131), S(132), S(160), NEVER },
		/* SIGTERM comes never, long before, just before, and late. */
		{ { .job_over_ms = S(100) },
		  S(999), NEVER, NEVER, NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(1) },
		  S(999), NEVER, NEVER, NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(99) },
		  S(100), S(132), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(120) },
		  S(120), S(152), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(155) },
		  S(155), S(187), S(187), NEVER },
		/* A task outlives SIGKILL. */
		{ { .job_over_ms = S(100), .killed_ms = S(130) },
		  S(140), S(132), S(160), S(195) },
		{ { .job_over_ms = S(100), .killed_ms = S(132),
		    .stepd_gone_ms = S(1) },
		  S(192), S(132), S(192), S(192) },
		/* Only its step was cancelled. */
		{ { .killed_ms = S(100) },
		  S(160), NEVER, NEVER, NEVER },
		/* A leftover outlives the wait, and at last exits. */
		{ { .waiting_ms = S(100) },
		  S(160), NEVER, NEVER, S(165) },
		{ { .waiting_ms = S(100), .stepd_gone_ms = S(162) },
		  S(164), NEVER, NEVER, S(160) },
		/* The wait found it empty, but a helper stays. */
		{ { .waiting_ms = S(100), .emptied = true },
		  S(999), NEVER, NEVER, NEVER },
		{ { .waiting_ms = S(100), .emptied = true,
		    .stepd_gone_ms = S(101) },
		  S(999), NEVER, NEVER, S(160) },
	};
	/* clang-format on */

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct step_history history = rows[i].history;

		history.timeouts = defaults;
		assert_int_equal(timeline_kill_ms(&history), rows[i].kill_ms);
		assert_int_equal(timeline_helpers_ms(&history, rows[i].now_ms),
				 rows[i].helpers_ms);
		assert_int_equal(timeline_drain_ms(&history), rows[i].drain_ms);
	}
}

TEST(a_step_that_has_had_no_sigterm_gets_one_first)
{
	static const struct {
		struct step_history history;
		int64_t term_ms;
	} rows[] = {
		{ { .stepd_gone_ms = S(1) }, NEVER },
		{ { .job_over_ms = S(100) }, S(130) },
		{ { .job_over_ms = S(100), .term_ms = S(69) }, S(130) },
		{ { .job_over_ms = S(100), .stepd_gone_ms = S(1) }, S(100) },
		{ { .job_over_ms = S(100), .term_ms = S(99) }, NEVER },
		{ { .job_over_ms = S(100), .killed_ms = S(100) }, NEVER },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct step_history history = rows[i].history;

		history.timeouts = defaults;
		assert_int_equal(timeline_term_ms(&history), rows[i].term_ms);
	}
}

TEST(a_helper_is_spared_while_it_may_be_the_sites_program)
{
	struct step_history history = { .timeouts = defaults,
					.job_over_ms = S(100),
					.killed_ms = S(130) };

	history.timeouts.has_program = true;
	assert_int_equal(timeline_helpers_ms(&history, S(188)), S(188));
	assert_int_equal(timeline_helpers_ms(&history, S(189)), S(500));
	history.stepd_gone_ms = S(200);
	assert_int_equal(timeline_helpers_ms(&history, S(200)), S(200));
}

/* For timers from 100 s on. Returns how many reads there were. */
static size_t read_around(int timers, int64_t apart_ms, bool closely,
			  int64_t *reads_ms)
{
	struct read_schedule reads = { 0 };
	size_t count = 0;

	for (int64_t now_ms = S(1); now_ms < S(700); now_ms += 100) {
		for (int i = 0; i < timers; i++)
			schedule_add_timer(&reads, S(100) + i * apart_ms,
					   now_ms);
		if (schedule_next_read_ms(&reads, closely) <= now_ms)
			reads_ms[count++] = reads.read_ms = now_ms;
	}
	return count;
}

TEST(the_node_is_read_on_both_sides_of_slurms_timer)
{
	static const int64_t right_ms[] = { 97000, 99200, 101300, 108000 };
	int64_t reads_ms[100];

	assert_int_equal(read_around(1, 0, true, reads_ms), 4);
	assert_memory_equal(reads_ms, right_ms, sizeof(right_ms));
}

TEST(a_hundred_timers_cost_no_more_reads_than_one)
{
	int64_t reads_ms[100];
	size_t count = read_around(100, 300, false, reads_ms);

	assert_int_equal(count, 4);
	assert_int_equal(reads_ms[3], 131000);
	count = read_around(100, 300, true, reads_ms);
	for (size_t i = 1; i < count; i++)
		assert_in_range(reads_ms[i] - reads_ms[i - 1], 1,
				READ_CLOSELY_MS);
	assert_int_equal(reads_ms[count - 1], 131000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_of_end_has_its_times),
		cmocka_unit_test(
			a_helper_is_spared_while_it_may_be_the_sites_program),
		cmocka_unit_test(a_step_that_has_had_no_sigterm_gets_one_first),
		cmocka_unit_test(
			the_node_is_read_on_both_sides_of_slurms_timer),
		cmocka_unit_test(a_hundred_timers_cost_no_more_reads_than_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
