/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What follows from an OOM kill. */
#include "plugins/task/cgroup2x/oom/oom.h"

#include "common/cgroup/memory.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/oom/report.h"
#include "plugins/task/cgroup2x/oom/thresholds.h"

void oom_open(struct oom *oom, struct step *step)
{
	oom->step = step;
	limiter_open(&oom->limiter, step);
	victims_open(&oom->victims, step->cg, step_ends_at_first_kill(step));
}

void oom_close(struct oom *oom)
{
	limiter_close(&oom->limiter);
	victims_close(&oom->victims);
}

void oom_before_reading(struct oom *oom)
{
	limiter_before_reading(&oom->limiter);
}

/* Sum up in one line the kills that have had no report of their own. */
static void report_unlisted(struct oom *oom)
{
	if (oom->unlisted)
		oom_report_unlisted(oom->step, oom->unlisted,
				    oom->unlisted_blame);
	oom->unlisted = 0;
}

/* Leave the kills in facts for report_unlisted(). */
static void add_unlisted(struct oom *oom, const struct oom_facts *facts)
{
	if (oom->unlisted && facts->blame != oom->unlisted_blame)
		oom->unlisted_blame = BLAME_UNKNOWN;
	else
		oom->unlisted_blame = facts->blame;
	oom->unlisted += facts->kills;
}

/* Report the kills in facts, or add them to the unlisted ones. */
static void report_or_defer(struct oom *oom, struct oom_facts facts,
			    int64_t now_ms)
{
	facts.blame =
		blame_confirm(facts.blame, facts.victim ? facts.victim->origin :
							  ORIGIN_UNKNOWN);
	/*
	 * In a step that ends at its first kill, the later kills are the work
	 * of that policy, and are not listed one by one.
	 */
	if (oom->told_policy && step_ends_at_first_kill(oom->step)) {
		add_unlisted(oom, &facts);
		return;
	}
	if (!ratelimit_take(&oom->lines, now_ms)) {
		add_unlisted(oom, &facts);
		return;
	}
	report_unlisted(oom);
	oom_report_kill(oom->step, facts, !oom->told_policy);
	oom->told_policy = true;
}

/* Add a victim to what the storm limiter is told. */
static void add_victim(struct kill_reading *reading,
		       const struct kmsg_kill *kill)
{
	struct named_victim *victim;

	if (reading->victim_count == NAMED_VICTIMS_MAX)
		return;
	victim = &reading->victims[reading->victim_count++];
	victim->pid = kill->pid;
	text_copy(victim->name, sizeof(victim->name), kill->name);
}

/*
 * Find and report up to VICTIMS_AT_ONCE victims, and return how many there
 * were. The step's usage is read after the search, which has waited for the
 * victims to free their memory.
 */
static size_t report_victims(struct oom *oom, struct kill_reading *reading,
			     struct oom_facts *facts, int64_t now_ms)
{
	struct kmsg_kill victims[VICTIMS_AT_ONCE];
	uint64_t sum = 0;
	size_t count = 0;

	while (count < COUNT_OF(victims) &&
	       victims_next(&oom->victims, &victims[count]))
		sum += victims[count++].resident_bytes;
	memory_read_usage(oom->step->cg, &facts->usage);
	for (size_t i = 0; i < count; i++) {
		struct oom_facts one = *facts;

		/* In a pid namespace, the log's pids match none of ours. */
		if (!oom->victims.has_own_pids)
			add_victim(reading, &victims[i]);
		one.victim = &victims[i];
		one.other_victims_bytes = sum - victims[i].resident_bytes;
		report_or_defer(oom, one, now_ms);
	}
	return count;
}

/* Report each victim that the kernel log names, and then the other kills. */
static void report_kills(struct oom *oom, struct kill_reading *reading,
			 enum blame blame, int64_t now_ms)
{
	struct oom_facts facts = { .blame = blame, .kills = 1 };
	scoped_pidlist struct pidlist known = { 0 };

	limiter_list_known(&oom->limiter, &known);
	victims_expect(&oom->victims, reading->kills, &known);
	while (report_victims(oom, reading, &facts, now_ms) == VICTIMS_AT_ONCE)
		continue;
	facts.kills = victims_give_up(&oom->victims);
	/*
	 * When the kernel kills the step as a group, only one process was
	 * chosen for lack of memory. Report that one apart from the rest, even
	 * if it has no name.
	 */
	if (facts.kills > 1 && oom_kills_as_group(oom->step)) {
		struct oom_facts first = facts;

		first.kills = 1;
		report_or_defer(oom, first, now_ms);
		facts.kills--;
	}
	if (facts.kills)
		report_or_defer(oom, facts, now_ms);
}

static enum blame assign_blame(struct oom *oom, uint64_t kills, int64_t now_ms)
{
	struct memory_usage sizes;

	memory_read_sizes(oom->step->cg, &sizes);
	return blame_kills(&oom->shortages, kills,
			   growth(sizes.step_bytes, sizes.job_bytes),
			   sizes.job_limit_bytes, now_ms);
}

/*
 * The order matters. A step that ends at its first kill is killed before
 * anything else is done, except under Enforce=no. The reports come next; they
 * are only queued, so they delay nothing. The storm limiter comes last. It
 * reads every process, and must not do that before the search for victims has
 * waited for their exits.
 */
void oom_after_reading(struct oom *oom, const struct memory_events *before,
		       const struct memory_events *after, int64_t now_ms)
{
	uint64_t kills = growth(before->kills, after->kills);
	struct kill_reading reading = { .kills = kills };

	if (kills && step_ends_at_first_kill(oom->step) &&
	    step_enforces(oom->step))
		step_kill(oom->step);
	for (enum oom_level level = 0; level < LEVEL_COUNT; level++)
		blame_note(&oom->shortages, level,
			   growth(before->shortages[level],
				  after->shortages[level]),
			   now_ms);
	if (kills) {
		enum blame blame = assign_blame(oom, kills, now_ms);

		reading.are_own = blame_is_own(blame);
		report_kills(oom, &reading, blame, now_ms);
	}
	limiter_after_reading(&oom->limiter, &reading, now_ms);
	if (!oom->unlisted || oom->step->ended || kills)
		return;
	if (ratelimit_take(&oom->lines, now_ms))
		report_unlisted(oom);
}

int64_t oom_next_look_ms(const struct oom *oom, int64_t now_ms)
{
	int64_t next_ms = limiter_next_look_ms(&oom->limiter, now_ms);

	if (oom->unlisted && !oom->step->ended)
		return MIN(next_ms, ratelimit_ready_ms(&oom->lines));
	return next_ms;
}

void oom_finish(struct oom *oom)
{
	limiter_finish(&oom->limiter);
	report_unlisted(oom);
}
