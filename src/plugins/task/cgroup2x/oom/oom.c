/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What follows from an OOM kill. */
#include "plugins/task/cgroup2x/oom/oom.h"

#include "common/cgroup/memory.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/oom/report.h"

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

static void list_the_rest(struct oom *oom)
{
	if (oom->unlisted)
		oom_report_unlisted(oom->step, oom->unlisted,
				    oom->unlisted_blame);
	oom->unlisted = 0;
}

static void report(struct oom *oom, const struct kmsg_kill *victim,
		   uint64_t kills, enum blame blame,
		   const struct memory_usage *usage, int64_t now_ms)
{
	blame = blame_confirm(blame, victim ? victim->origin : ORIGIN_UNKNOWN);
	/* Under kill-step, the kills after the first are the policy's own. */
	if ((oom->told_policy && step_ends_at_first_kill(oom->step)) ||
	    !ratelimit_take(&oom->limit, now_ms)) {
		oom->unlisted_blame =
			oom->unlisted && blame != oom->unlisted_blame ?
				BLAME_UNKNOWN :
				blame;
		oom->unlisted += kills;
		return;
	}
	list_the_rest(oom);
	oom_report_kill(oom->step, victim, kills, blame, usage,
			!oom->told_policy);
	oom->told_policy = true;
}

static void report_kills(struct oom *oom, struct kill_reading *reading,
			 enum blame blame, int64_t now_ms)
{
	uint64_t kills = reading->kills;
	struct memory_usage usage;
	struct kmsg_kill victim;

	memory_read_usage(oom->step->cg, &usage);
	victims_expect(&oom->victims, kills, &oom->limiter.members);
	while (victims_next(&oom->victims, &victim)) {
		if (!oom->victims.has_own_pids)
			pidlist_add(&reading->victims, victim.pid);
		report(oom, &victim, 1, blame, &usage, now_ms);
	}
	kills = victims_give_up(&oom->victims);
	if (kills)
		report(oom, NULL, kills, blame, &usage, now_ms);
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
 * Reports are only queued, so they hold up no action. They come before the
 * storm limiter, which looks at every process and must not catch a victim in
 * the middle of its exit.
 */
void oom_after_reading(struct oom *oom, const struct memory_events *before,
		       const struct memory_events *after, int64_t now_ms)
{
	uint64_t kills = growth(before->kills, after->kills);
	struct kill_reading reading = { .kills = kills };

	if (kills && step_ends_at_first_kill(oom->step))
		step_kill(oom->step);
	for (int level = 0; level < LEVEL_COUNT; level++)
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
	pidlist_clear(&reading.victims);
	if (oom->unlisted && !oom->step->ended && !kills &&
	    ratelimit_take(&oom->limit, now_ms))
		list_the_rest(oom);
}

int64_t oom_next_look_ms(const struct oom *oom, int64_t now_ms)
{
	int64_t next_ms = limiter_next_look_ms(&oom->limiter, now_ms);

	if (oom->unlisted && !oom->step->ended)
		return MIN(next_ms, ratelimit_ready_ms(&oom->limit));
	return next_ms;
}

void oom_finish(struct oom *oom)
{
	limiter_finish(&oom->limiter);
	list_the_rest(oom);
}
