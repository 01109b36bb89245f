/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What follows from an OOM kill. */
#include "plugins/task/cgroup2x/monitor/oom.h"

#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/oom_report.h"

void oom_open(struct oom *oom, struct watch *watch)
{
	oom->watch = watch;
	memory_read_sizes(watch->cg, &oom->initial);
	storms_open(&oom->storms, watch);
	victims_open(&oom->victims, watch->cg, watch_kills_step(watch));
}

void oom_close(struct oom *oom)
{
	storms_close(&oom->storms);
	victims_close(&oom->victims);
}

void oom_before_reading(struct oom *oom)
{
	storms_before_reading(&oom->storms);
}

static void list_the_rest(struct oom *oom)
{
	if (oom->unlisted)
		oom_report_unlisted(oom->watch, oom->unlisted,
				    oom->unlisted_blame);
	oom->unlisted = 0;
}

static void report(struct oom *oom, const struct kmsg_kill *victim,
		   uint64_t kills, enum blame blame,
		   const struct memory_usage *usage, int64_t now_ms)
{
	blame = blame_confirm(blame, victim ? victim->origin : ORIGIN_UNKNOWN);
	/* Under kill-step, the kills after the first are the policy's own. */
	if ((oom->told_policy && watch_kills_step(oom->watch)) ||
	    !ratelimit_take(&oom->limit, now_ms)) {
		oom->unlisted_blame =
			oom->unlisted && blame != oom->unlisted_blame ?
				BLAME_UNKNOWN :
				blame;
		oom->unlisted += kills;
		return;
	}
	list_the_rest(oom);
	oom_report_kill(oom->watch, victim, kills, blame, usage,
			!oom->told_policy);
	oom->told_policy = true;
}

static void report_kills(struct oom *oom, uint64_t kills, enum blame blame,
			 int64_t now_ms)
{
	struct memory_usage usage;
	struct kmsg_kill victim;

	memory_read_usage(oom->watch->cg, &usage);
	/* Limits are raised only to end a step, which is not what it reached.
	 */
	usage.step_limit_bytes =
		MIN(usage.step_limit_bytes, oom->initial.step_limit_bytes);
	usage.job_limit_bytes =
		MIN(usage.job_limit_bytes, oom->initial.job_limit_bytes);
	victims_expect(&oom->victims, kills, &oom->storms.members);
	while (victims_next(&oom->victims, &victim))
		report(oom, &victim, 1, blame, &usage, now_ms);
	kills = victims_give_up(&oom->victims);
	if (kills)
		report(oom, NULL, kills, blame, &usage, now_ms);
}

static enum blame assign_blame(struct oom *oom, uint64_t kills, int64_t now_ms)
{
	struct memory_usage sizes;

	memory_read_sizes(oom->watch->cg, &sizes);
	return blame_kills(&oom->ledger, kills,
			   growth(sizes.step_bytes, sizes.job_bytes),
			   sizes.job_limit_bytes, now_ms);
}

/*
 * Reports are only queued, so they hold up no action. They come before the
 * storm limiter, which looks at every process and must not catch a victim in
 * the middle of its exit.
 */
void oom_after_reading(struct oom *oom, const struct alarm *before,
		       const struct alarm *after, int64_t now_ms)
{
	uint64_t kills = growth(before->kills, after->kills);
	enum blame blame = BLAME_UNKNOWN;

	if (kills && watch_kills_step(oom->watch))
		watch_end_step(oom->watch);
	for (int level = 0; level < LEVEL_COUNT; level++)
		blame_note(&oom->ledger, level,
			   growth(before->shortages[level],
				  after->shortages[level]),
			   now_ms);
	if (kills) {
		blame = assign_blame(oom, kills, now_ms);
		report_kills(oom, kills, blame, now_ms);
	}
	storms_after_reading(&oom->storms, kills, blame_is_own(blame), now_ms);
	if (oom->unlisted && !oom->watch->ended && !kills &&
	    ratelimit_take(&oom->limit, now_ms))
		list_the_rest(oom);
	storms_report(&oom->storms);
}

int64_t oom_next_look_ms(const struct oom *oom, int64_t now_ms)
{
	int64_t next_ms = storms_next_look_ms(&oom->storms, now_ms);

	if (oom->unlisted && !oom->watch->ended)
		return MIN(next_ms, ratelimit_ready_ms(&oom->limit));
	return next_ms;
}

void oom_finish(struct oom *oom)
{
	storms_lift_pause(&oom->storms);
	list_the_rest(oom);
}
