/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sending the cause of a job's trouble to its AdminComment. */
#include "plugins/task/cgroup2x/comment/comment.h"

#include <stdatomic.h>
#include <sys/xattr.h>

#include "common/report/line_queue.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/comment/thresholds.h"

struct job_comment {
	struct job_comment_config config;
	struct line_queue *queue;
	atomic_int highest; /* the highest kind that this step has offered */
	_Atomic int64_t offered_ms; /* the time of that offer */
	int64_t waited_ms; /* when deliver() last finished its delay */
};

static struct text note_name(uint32_t restarts, enum comment_kind kind)
{
	struct text name = { 0 };

	text_add(&name, "trusted.cgroup2x.comment.%u.%u", restarts, kind);
	return name;
}

/*
 * Returns true if this step is the one to call the controller. That is so
 * unless a step of the job on this node has called for this kind or a higher
 * one. Each call leaves a note on the job's cgroup. If a note cannot be
 * written, the only cost is one more call.
 */
static bool claim_call(const struct job_comment_config *config,
		       enum comment_kind kind)
{
	for (enum comment_kind higher = kind + 1; higher < COMMENT_KIND_COUNT;
	     higher++)
		if (fgetxattr(config->job_fd,
			      note_name(config->restarts, higher).str, NULL,
			      0) >= 0)
			return false;
	return fsetxattr(config->job_fd, note_name(config->restarts, kind).str,
			 "1", 1, XATTR_CREATE) == 0 ||
	       errno != EEXIST;
}

/* Send one offer. This runs on the queue's thread. */
static void deliver(void *context, int kind, const char *sentence,
		    uint64_t lost)
{
	struct job_comment *comment = context;
	const struct job_comment_config *config = &comment->config;
	const char *failure;

	(void)lost;
	/*
	 * Let the step's earlier nodes call first. An offer that was made
	 * before the last such delay ended needs no delay of its own.
	 */
	if (comment->offered_ms > comment->waited_ms) {
		clock_sleep_ms(config->call_delay_ms);
		comment->waited_ms = clock_now_ms();
	}
	if (kind < comment->highest)
		return;
	if (!claim_call(config, (enum comment_kind)kind))
		return;
	failure = config->send(config->source->job_id, (enum comment_kind)kind,
			       sentence);
	if (failure)
		report_log(config->reporter, REPORT_INFO,
			   "cannot write the job's AdminComment: %s", failure);
}

struct job_comment *job_comment_create(const struct job_comment_config *config)
{
	struct job_comment *comment = calloc(1, sizeof(*comment));

	if (!comment)
		return NULL;
	comment->config = *config;
	comment->queue = line_queue_create(deliver, NULL, comment);
	if (comment->queue)
		return comment;
	free(comment);
	return NULL;
}

void job_comment_offer(struct job_comment *comment, enum comment_kind kind,
		       const char *format, ...)
{
	struct text sentence = { 0 };
	va_list args;
	int highest;

	if (!comment)
		return;
	highest = comment->highest;
	do {
		if ((int)kind <= highest)
			return;
	} while (!atomic_compare_exchange_weak(&comment->highest, &highest,
					       (int)kind));
	text_add(&sentence,
		 "step %s on %s: ", event_step_word(comment->config.source).str,
		 comment->config.source->node);
	va_start(args, format);
	text_vadd(&sentence, format, args);
	va_end(args);
	comment->offered_ms = clock_now_ms();
	line_queue_post(comment->queue, (int)kind, sentence.str);
}

void job_comment_await(struct job_comment *comment)
{
	if (comment && comment->highest)
		line_queue_flush(comment->queue,
				 comment->offered_ms + COMMENT_WAIT_MS);
}
