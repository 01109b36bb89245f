/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's state machine, with made-up facts and times. */
#include "janitor/steps/life.h"
#include "support/unit.h"

#define S(seconds) ((seconds)*SECOND_MS)
#define DOES(action) (1U << ACTION_##action)
#define SIGNALS (DOES(TERMINATE) | DOES(KILL) | DOES(KILL_HELPERS_TOO))

/* A look in this turn has found survivors, as at least one did before. */
#define SURVIVORS .has_looked = true, .survivors = { FOUND_SURVIVORS, 2 }
#define NOTHING .has_looked = true, .survivors = { FOUND_NOTHING }
#define LOGGED .report.logged_overdue = true

static const struct step_timeouts defaults = { .kill_wait_ms = S(30),
					       .timeout_ms = S(60) };

/* Every action that is due, if none of them changes the facts. */
static unsigned int actions_due(enum step_state state, struct step_facts facts,
				int64_t now_ms)
{
	unsigned int actions = 0;

	while ((facts.last_action = life_decide(state, &facts, now_ms).action))
		actions |= 1U << facts.last_action;
	return actions;
}

static int64_t next_turn_ms(enum step_state state, struct step_facts facts,
			    int64_t now_ms)
{
	facts.last_action = ACTION_COUNT - 1;
	return life_decide(state, &facts, now_ms).next_turn_ms;
}

TEST(each_kind_of_end_has_its_state_and_its_next_turn)
{
	/* clang-format off */
	static const struct {
		struct step_facts facts;
		int64_t now_ms;
		enum step_state state;
		int64_t next_ms;
	} rows[] = {
		/* The job runs, even after a SIGTERM or with no slurmstepd. */
		{ { .history = { .term_ms = S(1) } },
		  S(999), STEP_RUNNING, NEVER_MS },
		{ { .history = { .stepd_gone_ms = S(1) } },
		  S(999), STEP_RUNNING, NEVER_MS },
		/* It is cancelled. */
		{ { .history = { .job_over_ms = S(100), .term_ms = S(100) } },
		  S(101), STEP_ENDING, S(132) },
		/* Its tasks have exited, and then a leftover resists. */
		{ { .history = { .waiting_ms = S(100) } },
		  S(101), STEP_KILLED, S(102) },
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS },
		  S(103), STEP_RESISTING, S(105) },
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS,
		    .evidence.is_awaited = true },
		  S(160), STEP_OVERDUE, S(162) },
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS, LOGGED },
		  S(160), STEP_UNKILLABLE, S(165) },
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS, LOGGED },
		  S(165), STEP_MUST_DRAIN, NEVER_MS },
		/* Only a drain from after the timeout counts as the step's. */
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS, LOGGED,
		    .node_out_ms = S(159) },
		  S(165), STEP_MUST_DRAIN, NEVER_MS },
		{ { .history = { .waiting_ms = S(100) }, SURVIVORS, LOGGED,
		    .node_out_ms = S(161) },
		  S(165), STEP_DRAINED, NEVER_MS },
		/* One step of a job that runs on has been killed. */
		{ { .history = { .killed_ms = S(100) }, SURVIVORS, LOGGED },
		  S(999), STEP_UNKILLABLE, NEVER_MS },
		/* slurmstepd has died, with and without leaving a helper. */
		{ { .history = { .waiting_ms = S(100), .stepd_gone_ms = S(162) },
		    NOTHING },
		  S(164), STEP_ABANDONED, NEVER_MS },
		{ { .history = { .waiting_ms = S(100), .stepd_gone_ms = S(162) },
		    .has_looked = true, .survivors.may_have_helpers = true },
		  S(164), STEP_KILLED, NEVER_MS },
		{ { .history = { .job_over_ms = S(100) }, .cgroup = CGROUP_LOST },
		  S(101), STEP_GONE, NEVER_MS },
	};
	/* clang-format on */

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct step_facts facts = rows[i].facts;

		facts.history.timeouts = defaults;
		assert_string_equal(
			life_state_name(
				life_decide(STEP_NEW, &facts, rows[i].now_ms)
					.state),
			life_state_name(rows[i].state));
		assert_int_equal(next_turn_ms(STEP_NEW, facts, rows[i].now_ms),
				 rows[i].next_ms);
	}
}

TEST(a_record_waits_two_seconds_for_evidence_and_no_longer)
{
	const unsigned int records = DOES(RECORD) | DOES(RECORD_BRIEFLY);
	struct step_facts facts = {
		.history = { .timeouts = defaults, .waiting_ms = S(100) },
		SURVIVORS,
		.state_ms = S(160),
	};

	assert_int_equal(actions_due(STEP_OVERDUE, facts, S(161)) & records, 0);
	assert_int_equal(actions_due(STEP_OVERDUE, facts, S(162)) & records,
			 DOES(RECORD_BRIEFLY));
	facts.evidence.status = EVIDENCE_NEW;
	facts.evidence.names_a_survivor = true;
	assert_int_equal(actions_due(STEP_OVERDUE, facts, S(161)) & records,
			 DOES(RECORD));
}

TEST(the_wait_for_evidence_starts_when_the_step_becomes_overdue)
{
	const struct step_facts facts = {
		.history = { .timeouts = defaults, .waiting_ms = S(100) },
		SURVIVORS,
		.state_ms = S(102),
	};

	assert_false(actions_due(STEP_RESISTING, facts, S(160)) &
		     DOES(RECORD_BRIEFLY));
}

TEST(a_slow_look_takes_no_time_from_the_evidence_and_delays_no_reason)
{
	struct step_facts facts = {
		.history = { .timeouts = defaults, .waiting_ms = S(100) },
		SURVIVORS,
		.evidence.is_awaited = true,
	};

	facts.survivors.seen_ms = S(163);
	assert_int_equal(life_decide(STEP_RESISTING, &facts, S(160)).state_ms,
			 S(163));
	facts.survivors.seen_ms = S(158);
	assert_false(actions_due(STEP_RESISTING, facts, S(158)) &
		     DOES(PREPARE_REASON));
	facts.survivors.seen_ms = S(161);
	assert_true(actions_due(STEP_RESISTING, facts, S(158)) &
		    DOES(PREPARE_REASON));
}

static int64_t maybe(uint64_t *seed)
{
	return draw(seed, 0, 1) ? draw(seed, 1, S(300)) : 0;
}

static struct step_facts draw_facts(uint64_t *seed)
{
	struct step_facts facts = { 0 };
	struct step_history *history = &facts.history;

	history->timeouts.kill_wait_ms = S(draw(seed, 0, 100));
	history->timeouts.timeout_ms = S(draw(seed, 1, 100));
	history->timeouts.has_program = draw(seed, 0, 1);
	history->job_over_ms = maybe(seed);
	history->stepd_gone_ms = maybe(seed);
	history->term_ms = maybe(seed);
	history->killed_ms = maybe(seed);
	history->waiting_ms = maybe(seed);
	history->emptied = history->waiting_ms && draw(seed, 0, 1);
	facts.cgroup =
		(enum cgroup_tenure)draw(seed, CGROUP_OWN, CGROUP_TAKEN_OVER);
	facts.has_other_proctrack = !draw(seed, 0, 9);
	facts.has_looked = draw(seed, 0, 1);
	facts.survivors.sightings = (uint32_t)draw(seed, 0, 2);
	facts.survivors.finding =
		facts.survivors.sightings ? FOUND_SURVIVORS : FOUND_NOTHING;
	facts.survivors.may_have_helpers = draw(seed, 0, 1);
	facts.report.logged_overdue =
		facts.survivors.sightings && draw(seed, 0, 1);
	return facts;
}

TEST(no_facts_bring_an_early_kill_an_early_drain_or_a_wrong_removal)
{
	for (uint64_t run = 1; run <= UINT64_C(30) * SEEDS; run++) {
		uint64_t seed = run;
		const struct step_facts facts = draw_facts(&seed);
		const struct step_history *history = &facts.history;
		const int64_t now_ms = draw(&seed, 1, S(600));
		const unsigned int actions =
			actions_due(STEP_NEW, facts, now_ms);

		if (!history->job_over_ms || facts.cgroup != CGROUP_OWN ||
		    facts.has_other_proctrack)
			assert_false(actions & SIGNALS);
		if (actions & (DOES(KILL) | DOES(KILL_HELPERS_TOO)))
			assert_true(now_ms >=
				    history->job_over_ms +
					    history->timeouts.kill_wait_ms);
		if (life_decide(STEP_NEW, &facts, now_ms).state ==
		    STEP_MUST_DRAIN)
			assert_true(
				facts.survivors.sightings &&
				now_ms >= stuck_since_ms(history) +
						  history->timeouts.timeout_ms);
		if (actions & DOES(REMOVE))
			assert_true(facts.cgroup == CGROUP_OWN &&
				    history->stepd_gone_ms &&
				    facts.has_looked &&
				    !facts.survivors.sightings &&
				    !facts.survivors.may_have_helpers);
		assert_true(next_turn_ms(STEP_NEW, facts, now_ms) > now_ms);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			each_kind_of_end_has_its_state_and_its_next_turn),
		cmocka_unit_test(
			a_record_waits_two_seconds_for_evidence_and_no_longer),
		cmocka_unit_test(
			the_wait_for_evidence_starts_when_the_step_becomes_overdue),
		cmocka_unit_test(
			a_slow_look_takes_no_time_from_the_evidence_and_delays_no_reason),
		cmocka_unit_test(
			no_facts_bring_an_early_kill_an_early_drain_or_a_wrong_removal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
