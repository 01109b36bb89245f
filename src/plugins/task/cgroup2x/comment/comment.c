/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sending the cause of a job's trouble to its AdminComment. */
#include "plugins/task/cgroup2x/comment/comment.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>

#include "common/report/line_queue.h"
#include "common/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"

#define ATTEMPTS_FILE "cgroup2x.comments"

struct job_comment {
	struct job_comment_config config;
	struct line_queue *queue;
	atomic_int highest;
	_Atomic int64_t offered_ms;
	int64_t waited_ms; /* the queue's thread's */
};

/* A slot of that file. If it is lost, the cost is one more call. */
struct attempt {
	uint32_t job_id;
	uint32_t restarts;
	uint32_t kind;
};

/* A job's steps have nothing else in common that outlasts each of them. */
static bool is_first_attempt(const struct job_comment_config *config,
			     enum comment_kind kind)
{
	const struct attempt ours = { config->source->job_id, config->restarts,
				      kind };
	const off_t slot = ours.job_id % COMMENT_SLOTS * (off_t)sizeof(ours);
	scoped_close int spool = file_open(AT_FDCWD, config->spool_dir, O_PATH);
	scoped_close int fd =
		file_open(spool, ATTEMPTS_FILE, O_RDWR | O_CREAT | O_NOFOLLOW);
	struct attempt last = { 0 };
	bool is_first;

	flock(fd, LOCK_EX);
	is_first = pread(fd, &last, sizeof(last), slot) != sizeof(last) ||
		   last.job_id != ours.job_id ||
		   last.restarts != ours.restarts || last.kind < ours.kind;
	if (is_first && pwrite(fd, &ours, sizeof(ours), slot) < 0)
		report_log(config->reporter, REPORT_DEBUG,
			   "cannot write %s/" ATTEMPTS_FILE, config->spool_dir);
	/* A child that another thread has just forked shares the lock. */
	flock(fd, LOCK_UN);
	return is_first;
}

static void deliver(void *context, int kind, const char *sentence,
		    uint64_t lost)
{
	struct job_comment *comment = context;
	const struct job_comment_config *config = &comment->config;
	const char *failure;

	(void)lost;
	/* What has been offered during one turn needs no other. */
	if (comment->offered_ms > comment->waited_ms) {
		clock_sleep_ms(config->call_delay_ms);
		comment->waited_ms = clock_now_ms();
	}
	if (kind < comment->highest ||
	    !is_first_attempt(config, (enum comment_kind)kind))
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
