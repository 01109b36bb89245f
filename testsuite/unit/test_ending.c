/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's timetable, and its reads of the node's state. */
#include "janitor/drain/schedule.h"
#include "janitor/drain/thresholds.h"
#include "janitor/steps/ending.h"
#include "support/unit.h"

#define S(seconds) ((seconds)*SECOND_MS)
#define NEVER NEVER_MS

static const struct step_timeouts defaults = { .kill_wait_ms = S(30),
					       .timeout_ms = S(60) };

TEST(each_kind_of_end_has_its_phase_and_its_times)
{
	/* clang-format off */
	static const struct {
		struct step_history history;
		int64_t now_ms;
		enum step_phase phase;
		int64_t kill_ms, helpers_ms, drain_ms;
	} rows[] = {
		/* The job runs, with and without its slurmstepd. */
		{ { .term_ms = S(1) },
		  S(999), PHASE_RUNNING, NEVER, NEVER, NEVER },
		{ { .stepd_gone_ms = S(1) },
		  S(999), PHASE_RUNNING, NEVER, NEVER, NEVER },
		/* It is cancelled, with and without. */
		{ { .job_over_ms = S(100), .term_ms = S(100) },
		  S(131), PHASE_ENDING, S(132), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(100),
		    .stepd_gone_ms = S(1) },
		  S(131), PHASE_ENDING, S(132), S(160), NEVER },
		/* SIGTERM comes never, long before, just before, and late. */
		{ { .job_over_ms = S(100) },
		  S(999), PHASE_ENDING, NEVER, NEVER, NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(1) },
		  S(999), PHASE_ENDING, NEVER, NEVER, NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(99) },
		  S(100), PHASE_ENDING, S(132), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(120) },
		  S(120), PHASE_ENDING, S(152), S(160), NEVER },
		{ { .job_over_ms = S(100), .term_ms = S(155) },
		  S(155), PHASE_ENDING, S(187), S(187), NEVER },
		/* A task outlives SIGKILL. */
		{ { .job_over_ms = S(100), .killed_ms = S(130),
		    .has_survivors = true },
		  S(140), PHASE_KILLED, S(132), S(160), S(195) },
		{ { .job_over_ms = S(100), .killed_ms = S(132),
		    .stepd_gone_ms = S(1), .has_survivors = true },
		  S(192), PHASE_STUCK, S(132), S(192), S(192) },
		/* Only its step was cancelled. */
		{ { .killed_ms = S(100), .has_survivors = true },
		  S(160), PHASE_STUCK, NEVER, NEVER, NEVER },
		/* A leftover outlives the wait, and at last exits. */
		{ { .waiting_ms = S(100), .has_survivors = true },
		  S(160), PHASE_STUCK, NEVER, NEVER, S(165) },
		{ { .waiting_ms = S(100), .stepd_gone_ms = S(162) },
		  S(164), PHASE_GONE, NEVER, NEVER, S(160) },
		/* The wait found it empty, but a helper stays. */
		{ { .waiting_ms = S(100), .emptied = true },
		  S(999), PHASE_RUNNING, NEVER, NEVER, NEVER },
		{ { .waiting_ms = S(100), .emptied = true,
		    .stepd_gone_ms = S(101), .has_helpers = true },
		  S(999), PHASE_KILLED, NEVER, NEVER, S(160) },
	};
	/* clang-format on */

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct step_history history = rows[i].history;

		history.timeouts = defaults;
		assert_int_equal(ending_phase(&history, rows[i].now_ms),
				 rows[i].phase);
		assert_int_equal(ending_kill_ms(&history), rows[i].kill_ms);
		assert_int_equal(ending_helpers_ms(&history, rows[i].now_ms),
				 rows[i].helpers_ms);
		assert_int_equal(ending_drain_ms(&history), rows[i].drain_ms);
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
		assert_int_equal(ending_term_ms(&history), rows[i].term_ms);
	}
}

TEST(a_helper_is_spared_while_it_may_be_the_sites_program)
{
	struct step_history history = { .timeouts = defaults,
					.job_over_ms = S(100),
					.killed_ms = S(130) };

	history.timeouts.has_program = true;
	assert_int_equal(ending_helpers_ms(&history, S(188)), S(188));
	assert_int_equal(ending_helpers_ms(&history, S(189)), S(500));
	history.stepd_gone_ms = S(200);
	assert_int_equal(ending_helpers_ms(&history, S(200)), S(200));
}

static int64_t maybe(uint64_t *seed)
{
	return draw(seed, 0, 1) ? draw(seed, 1, S(300)) : 0;
}

static struct step_history draw_facts(uint64_t *seed)
{
	struct step_history history = { 0 };

	history.timeouts.kill_wait_ms = S(draw(seed, 0, 100));
	history.timeouts.timeout_ms = S(draw(seed, 1, 100));
	history.timeouts.has_program = draw(seed, 0, 1);
	history.job_over_ms = maybe(seed);
	history.stepd_gone_ms = maybe(seed);
	history.term_ms = maybe(seed);
	history.killed_ms = maybe(seed);
	history.waiting_ms = maybe(seed);
	history.emptied = history.waiting_ms && draw(seed, 0, 1);
	history.has_survivors = draw(seed, 0, 1);
	history.has_helpers = draw(seed, 0, 1);
	return history;
}

TEST(no_facts_bring_an_early_kill_or_an_empty_step_that_is_stuck)
{
	for (uint64_t run = 1; run <= UINT64_C(30) * SEEDS; run++) {
		uint64_t seed = run;
		const struct step_history history = draw_facts(&seed);
		int64_t now_ms = draw(&seed, 1, S(600));
		enum step_phase phase = ending_phase(&history, now_ms);
		int64_t earliest_ms =
			history.job_over_ms ?
				history.job_over_ms +
					history.timeouts.kill_wait_ms :
				NEVER;

		assert_true(ending_kill_ms(&history) >= earliest_ms);
		assert_true(ending_helpers_ms(&history, now_ms) >= earliest_ms);
		assert_true(phase != PHASE_STUCK || history.has_survivors);
		assert_true(phase != PHASE_GONE ||
			    (history.stepd_gone_ms && !history.has_survivors &&
			     !history.has_helpers));
		assert_true(ending_next_ms(&history, now_ms) > now_ms);
		if (phase == PHASE_RUNNING && !history.killed_ms &&
		    !history.waiting_ms)
			assert_int_equal(ending_next_ms(&history, now_ms),
					 NEVER);
	}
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
		cmocka_unit_test(each_kind_of_end_has_its_phase_and_its_times),
		cmocka_unit_test(
			a_helper_is_spared_while_it_may_be_the_sites_program),
		cmocka_unit_test(
			no_facts_bring_an_early_kill_or_an_empty_step_that_is_stuck),
		cmocka_unit_test(a_step_that_has_had_no_sigterm_gets_one_first),
		cmocka_unit_test(
			the_node_is_read_on_both_sides_of_slurms_timer),
		cmocka_unit_test(a_hundred_timers_cost_no_more_reads_than_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
