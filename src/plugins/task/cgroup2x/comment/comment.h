/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sending the cause of a job's trouble to its AdminComment, on a thread that
 * nobody waits long for. All but job_comment_create() accept NULL.
 */
#ifndef CGROUP2X_TASK_COMMENT_COMMENT_H
#define CGROUP2X_TASK_COMMENT_COMMENT_H

#include "common/report/reporter.h"
#include "plugins/task/cgroup2x/comment/format.h"

struct job_comment_config {
	const struct event_source *source;
	struct reporter *reporter;
	int job_fd; /* the job's cgroup */
	uint32_t restarts;
	int64_t call_delay_ms; /* how long this node lets the others go first */
	/* Blocks. Returns NULL, or why it has failed. */
	const char *(*send)(uint32_t job_id, enum comment_kind kind,
			    const char *sentence);
};

struct job_comment;

/* What config points to must never be freed. NULL if memory is short. */
struct job_comment *job_comment_create(const struct job_comment_config *config);

/*
 * Has no effect unless it outranks all that this node has offered for the job.
 * The step and the node are put before the words, which name no argument or
 * path.
 */
void job_comment_offer(struct job_comment *comment, enum comment_kind kind,
		       const char *format, ...) PRINTF_LIKE(3, 4);

/* The controller refuses a comment once the job has ended. */
void job_comment_await(struct job_comment *comment);

#endif
