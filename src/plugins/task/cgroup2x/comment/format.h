/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The line in a job's AdminComment, and the rule for replacing one. These are
 * pure functions.
 *
 * The line is "cgroup2x: SENTENCE [TAG]", with a tag such as "oom_kill" or
 * "storm, restart 1". The tag tells other nodes the rank of the line. Since it
 * stands last, it also shows that nobody has added text of their own.
 */
#ifndef CGROUP2X_TASK_COMMENT_FORMAT_H
#define CGROUP2X_TASK_COMMENT_FORMAT_H

#include "common/util/text.h"

/*
 * The causes, in order of rank. Each outranks those before it. COMMENT_NONE
 * must be 0, and COMMENT_THRASH must follow it. The numbers are part of the
 * names of notes: see note_name() in comment.c.
 */
enum comment_kind {
	COMMENT_NONE,
	COMMENT_THRASH,
	COMMENT_PIDS_LIMIT,
	COMMENT_SIGKILL,
	COMMENT_OOM_KILL,
	COMMENT_STORM,
	COMMENT_OOM_KILL_ENDED,
	COMMENT_THRASH_ENDED,
	COMMENT_STORM_ENDED,
	COMMENT_KIND_COUNT,
};

/* Make the line. restarts is how often the job has been requeued. */
struct text comment_format(enum comment_kind kind, uint32_t restarts,
			   const char *sentence);

/*
 * Whether a comment of this kind may replace the present one. It may if that is
 * NULL or empty. It also may if that is our own line, and is of an earlier run
 * of the job or of a lower rank. Anybody else's text is never replaced.
 */
bool comment_may_replace(const char *present, enum comment_kind kind,
			 uint32_t restarts);

#endif
