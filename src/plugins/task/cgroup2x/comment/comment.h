/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * JobComment=yes: writing the cause of a job's trouble to its AdminComment.
 *
 * A feature offers a sentence, and a thread sends it to the controller. The job
 * keeps only the sentence of the highest rank: see format.h. Nothing waits long
 * for that thread. Every function but job_comment_create() accepts a NULL
 * comment, and then does nothing.
 */
#ifndef CGROUP2X_TASK_COMMENT_COMMENT_H
#define CGROUP2X_TASK_COMMENT_COMMENT_H

#include "common/report/reporter.h"
#include "plugins/task/cgroup2x/comment/format.h"

struct job_comment_config {
	const struct event_source *source;
	struct reporter *reporter;
	int job_fd; /* the job's cgroup */
	uint32_t restarts; /* how often the job has been requeued */
	int64_t call_delay_ms; /* see step_call_delay_ms() */
	/*
	 * Write the comment, if it may replace the job's present one. This
	 * blocks. It returns NULL, or the reason why it has failed.
	 */
	const char *(*send)(uint32_t job_id, enum comment_kind kind,
			    const char *sentence);
};

struct job_comment;

/*
 * Returns NULL if memory is short. config is copied, but what it points to must
 * never be freed.
 */
struct job_comment *job_comment_create(const struct job_comment_config *config);

/*
 * Queue a sentence for the job's comment, after "step N on NODE: ". It is
 * dropped unless its kind outranks all that this node has offered for the job.
 * Other users may be able to read the comment, so the sentence must name no
 * argument or path of the job's.
 */
void job_comment_offer(struct job_comment *comment, enum comment_kind kind,
		       const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * Wait until the latest offer has been sent, but no longer than COMMENT_WAIT_MS
 * after it was made. Call this before the step ends, because the controller
 * refuses a comment once the job is over.
 */
void job_comment_await(struct job_comment *comment);

#endif
