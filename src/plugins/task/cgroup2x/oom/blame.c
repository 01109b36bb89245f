/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which limit an OOM kill is to be blamed on. */
#include "plugins/task/cgroup2x/oom/blame.h"

#include "common/util/base.h"
#include "plugins/task/cgroup2x/oom/thresholds.h"

void blame_note(struct shortages *shortages, enum oom_level level,
		uint64_t rises, int64_t now_ms)
{
	if (!rises)
		return;
	if (now_ms - shortages->rose_ms[level] > SHORTAGE_LIFE_MS)
		shortages->open[level] = 0;
	shortages->open[level] += rises;
	shortages->rose_ms[level] = now_ms;
}

static bool is_open(const struct shortages *shortages, int level,
		    int64_t now_ms)
{
	return shortages->open[level] &&
	       now_ms - shortages->rose_ms[level] <= SHORTAGE_LIFE_MS;
}

static enum blame blame_of(int level, bool fills_job)
{
	switch (level) {
	case LEVEL_INNER:
		return BLAME_INNER;
	case LEVEL_STEP:
		return BLAME_STEP;
	case LEVEL_JOB:
		return fills_job ? BLAME_JOB : BLAME_SIBLING;
	default:
		return BLAME_ABOVE;
	}
}

/*
 * The level whose shortage most likely caused a kill, or LEVEL_COUNT if no
 * shortage is open. That is the level which ran short last. Of several at the
 * same time it is the innermost, since only a shortage inside the step is sure
 * to have its victim there.
 *
 * LEVEL_ABOVE is chosen only if no other level is open. On v2 it is read only
 * at a kill, so the time of its shortage is not known.
 */
static int likeliest(const struct shortages *shortages, int64_t now_ms)
{
	int best = LEVEL_COUNT;

	for (int level = 0; level < LEVEL_COUNT; level++) {
		if (!is_open(shortages, level, now_ms))
			continue;
		if (best == LEVEL_COUNT ||
		    (level != LEVEL_ABOVE &&
		     shortages->rose_ms[level] > shortages->rose_ms[best]))
			best = level;
	}
	return best;
}

enum blame blame_kills(struct shortages *shortages, uint64_t kills,
		       uint64_t others_bytes, uint64_t job_limit_bytes,
		       int64_t now_ms)
{
	bool fills_job = others_bytes < job_limit_bytes / 2;
	enum blame verdict = BLAME_NODE;
	int level;

	while (kills && (level = likeliest(shortages, now_ms)) != LEVEL_COUNT) {
		enum blame blame = blame_of(level, fills_job);
		uint64_t explained = MIN(kills, shortages->open[level]);

		if (verdict == BLAME_NODE)
			verdict = blame;
		else if (!blame_is_own(verdict) || !blame_is_own(blame))
			verdict = BLAME_UNKNOWN;
		shortages->open[level] -= explained;
		kills -= explained;
	}
	return verdict;
}

enum blame blame_confirm(enum blame blame, enum oom_origin origin)
{
	if (origin == ORIGIN_NODE)
		return BLAME_NODE;
	if (origin == ORIGIN_ABOVE)
		return BLAME_ABOVE;
	if (origin == ORIGIN_CGROUP && blame == BLAME_NODE)
		return BLAME_UNKNOWN;
	if (origin == ORIGIN_UNKNOWN && blame == BLAME_ABOVE)
		return BLAME_UNKNOWN;
	return blame;
}

bool blame_is_own(enum blame blame)
{
	return blame == BLAME_STEP || blame == BLAME_JOB;
}

bool blame_rules_out_oom(enum was_victim was_victim, bool by_process,
			 bool traced_oom)
{
	return !traced_oom && (was_victim == VICTIM_NO ||
			       (was_victim == VICTIM_MAYBE && by_process));
}

const char *blame_name(enum blame blame)
{
	static const char *const names[] = {
		[BLAME_INNER] = "inner",     [BLAME_STEP] = "step",
		[BLAME_JOB] = "job",	     [BLAME_SIBLING] = "sibling",
		[BLAME_ABOVE] = "above",     [BLAME_NODE] = "node",
		[BLAME_UNKNOWN] = "unknown",
	};

	return names[blame];
}
