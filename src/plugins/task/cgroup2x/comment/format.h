/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The line in a job's AdminComment: "cgroup2x: SENTENCE [TAG]". The tag gives
 * its rank to other nodes, and shows that nobody has added to the line.
 */
#ifndef CGROUP2X_TASK_COMMENT_FORMAT_H
#define CGROUP2X_TASK_COMMENT_FORMAT_H

#include "common/util/text.h"

/* Each outranks those before it. */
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

/* restarts is how often the job has been requeued. */
struct text comment_format(enum comment_kind kind, uint32_t restarts,
			   const char *sentence);

/* Whether present is NULL, empty, or ours and of an earlier run or lower rank.
 */
bool comment_may_replace(const char *present, enum comment_kind kind,
			 uint32_t restarts);

#endif
