/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line in a job's AdminComment. */
#include "plugins/task/cgroup2x/comment/format.h"

#include <string.h>

#define PREFIX "cgroup2x: "
#define RESTART_TAG ", restart "

static const char *const tags[COMMENT_KIND_COUNT] = {
	[COMMENT_THRASH] = "thrash",
	[COMMENT_PIDS_LIMIT] = "pids_limit",
	[COMMENT_SIGKILL] = "sigkill",
	[COMMENT_OOM_KILL] = "oom_kill",
	[COMMENT_STORM] = "storm",
	[COMMENT_OOM_KILL_ENDED] = "oom_kill, ended",
	[COMMENT_THRASH_ENDED] = "thrash, ended",
	[COMMENT_STORM_ENDED] = "storm, ended",
};

struct text comment_format(enum comment_kind kind, uint32_t restarts,
			   const char *sentence)
{
	struct text line = { 0 };

	/* A long sentence is cut short, so that the tag always fits. */
	text_add(&line, PREFIX "%.*s [%s", TEXT_SIZE - 64, sentence,
		 tags[kind]);
	if (restarts)
		text_add(&line, RESTART_TAG "%u", restarts);
	text_add(&line, "]");
	return line;
}

/*
 * Whether tag is exactly "KIND]" or "KIND, restart N]". *restarts gets the N,
 * or 0.
 */
static bool is_tag(const char *tag, enum comment_kind kind, uint64_t *restarts)
{
	const char *rest = text_after(tag, tags[kind]);
	const char *number = text_after(rest, RESTART_TAG);

	*restarts = 0;
	if (number)
		rest = text_number(number, 10, restarts);
	return rest && !strcmp(rest, "]");
}

bool comment_may_replace(const char *present, enum comment_kind kind,
			 uint32_t restarts)
{
	const char *tag;
	uint64_t old_restarts;

	if (!present || !*present)
		return true;
	if (!text_starts(present, PREFIX))
		return false;
	tag = text_after(text_last(present, " ["), " [");
	for (enum comment_kind old = COMMENT_THRASH; old < COMMENT_KIND_COUNT;
	     old++)
		if (is_tag(tag, old, &old_restarts))
			return old_restarts < restarts || old < kind;
	return false;
}
