/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounded queue of lines, delivered in order by a thread that exists only
 * while there are any. Posting never blocks, even if delivery does for ever.
 */
#ifndef CGROUP2X_REPORT_LINE_QUEUE_H
#define CGROUP2X_REPORT_LINE_QUEUE_H

#include "common/util/base.h"

/* The janitor knows these threads by this name, in steps of 0.1.0 too. */
#define LINE_QUEUE_THREAD "cg2x-outbox"

struct line_queue;

/* lost is how many lines were dropped, from a full queue, before this one. */
typedef void line_queue_deliver_t(void *context, int tag, const char *line,
				  uint64_t lost);

/* release(context), which may be NULL, is called after the last delivery. */
struct line_queue *line_queue_create(line_queue_deliver_t *deliver,
				     void (*release)(void *context),
				     void *context);

/* Lines that are queued are still delivered. Accepts NULL. */
void line_queue_destroy(struct line_queue *queue);

void line_queue_post(struct line_queue *queue, int tag, const char *line);

/* Whether everything was delivered by until_ms. */
bool line_queue_flush(struct line_queue *queue, int64_t until_ms);

#endif
