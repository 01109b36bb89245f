/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The rule that tells whether a step is thrashing or throttled. */
#include "plugins/task/cgroup2x/thrash/rule.h"

#include "common/cgroup/thresholds.h"
#include "common/util/base.h"
#include "plugins/task/cgroup2x/thrash/thresholds.h"

struct thrash_figures thrash_measure(const struct thrash_sample *from,
				     const struct thrash_sample *to)
{
	int64_t span_ms = MAX(to->time_ms - from->time_ms, 1);
	uint64_t faults = growth(from->major_faults, to->major_faults);
	uint64_t stall_ms = growth(from->stall_us, to->stall_us) / 1000;
	struct thrash_figures figures = { .span_ms = span_ms,
					  .stall_percent = -1 };

	/*
	 * Count only the major faults that are also refaults. A step that reads
	 * a file again and again has refaults but no major faults. One that
	 * maps a new file has major faults but no refaults.
	 */
	if (to->has_refaults)
		faults = MIN(faults, growth(from->refaults, to->refaults));
	figures.faults_per_second = faults * 1000 / (uint64_t)span_ms;
	figures.user_us_per_fault =
		growth(from->user_us, to->user_us) / MAX(faults, 1);
	if (to->has_stall)
		figures.stall_percent =
			(int)MIN(stall_ms * 100 / (uint64_t)span_ms, 100);
	return figures;
}

/*
 * The least stall, in percent, that counts as thrashing. It is the share of its
 * time that the step spends computing, kept between the two thresholds. A small
 * stall thus counts only if the step computes for even less time.
 */
static int stall_needed(const struct thrash_figures *figures)
{
	uint64_t work_percent =
		figures->user_us_per_fault * figures->faults_per_second / 10000;

	if (work_percent < THRASH_SMALL_STALL_PERCENT)
		return THRASH_SMALL_STALL_PERCENT;
	return (int)MIN(work_percent, THRASH_STALL_PERCENT);
}

static bool is_thrashing(const struct thrash_figures *figures)
{
	return figures->faults_per_second >= THRASH_FAULTS_PER_SECOND &&
	       figures->user_us_per_fault <= THRASH_WORK_PER_FAULT_US &&
	       (figures->stall_percent < 0 ||
		figures->stall_percent >= stall_needed(figures));
}

bool thrash_add_sample(struct thrash *thrash,
		       const struct thrash_sample *sample, int64_t window_ms)
{
	struct thrash_figures figures = thrash_measure(&thrash->last, sample);
	/*
	 * The monitor shares the job's memory.high. Throttling therefore delays
	 * the samples too, and such a gap must not reset the score.
	 */
	const bool was_throttled_throughout =
		thrash->last.throttled_at_bytes && sample->throttled_at_bytes &&
		figures.stall_percent >= THROTTLE_STALL_PERCENT;

	/* Start again at the first sample, and after any other long gap. */
	if (!thrash->last.time_ms ||
	    (figures.span_ms > THRASH_GAP_MS && !was_throttled_throughout))
		thrash->score_ms = 0;
	else if (is_thrashing(&figures) || sample->throttled_at_bytes)
		thrash->score_ms += figures.span_ms;
	else
		thrash->score_ms = MAX(
			thrash->score_ms - THRASH_LULL_WEIGHT * figures.span_ms,
			0);
	if (!thrash->score_ms)
		thrash->first = *sample;
	thrash->last = *sample;
	return thrash->score_ms >= window_ms;
}
