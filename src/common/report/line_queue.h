/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounded queue of lines, which a thread delivers in order. The thread exists
 * only while there are lines to deliver. Posting a line never waits, even if a
 * delivery blocks for ever.
 *
 * slurmstepd has such a queue for each target of its outbox, and one for the
 * job's AdminComment.
 */
#ifndef CGROUP2X_REPORT_LINE_QUEUE_H
#define CGROUP2X_REPORT_LINE_QUEUE_H

#include "common/util/base.h"

/*
 * The name of the delivering threads. The janitor goes by it, so as not to
 * count a slurmstepd as stuck when only a delivery hangs. Do not change it: the
 * janitor also meets steps that were launched by earlier releases, back to
 * 0.1.0.
 */
#define LINE_QUEUE_THREAD "cg2x-outbox"

struct line_queue;

/*
 * Delivers one line, on the queue's thread, and may block. tag is what the line
 * was posted with. lost is how many lines were dropped just before this one.
 */
typedef void line_queue_deliver_t(void *context, int tag, const char *line,
				  uint64_t lost);

/*
 * release(context) is called once the queue has been destroyed and its last
 * delivery is over. release may be NULL. Returns NULL if there is no memory.
 */
struct line_queue *line_queue_create(line_queue_deliver_t *deliver,
				     void (*release)(void *context),
				     void *context);

/*
 * This does not wait. Queued lines are still delivered, unless no thread can be
 * started for them or the process exits first. Accepts NULL.
 */
void line_queue_destroy(struct line_queue *queue);

/*
 * Queue a copy of the line. It is dropped if the queue is full or there is no
 * memory. Any thread may call this.
 */
void line_queue_post(struct line_queue *queue, int tag, const char *line);

/*
 * Wait until all queued lines have been delivered, or until until_ms. Returns
 * whether they all were. If no thread can be started for them, this returns
 * false at once.
 */
bool line_queue_flush(struct line_queue *queue, int64_t until_ms);

#endif
