/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounded queue of lines, delivered in order by a thread that exists only
 * while there are any. Posting never blocks, even if delivery does for ever.
 */
#ifndef CGROUP2X_UTIL_LOG_QUEUE_H
#define CGROUP2X_UTIL_LOG_QUEUE_H

#include "common/util/base.h"

/* The janitor knows these threads by this name, in steps of 0.1.0 too. */
#define LOG_QUEUE_THREAD "cg2x-outbox"

struct log_queue;

/* lost is how many lines were dropped, from a full queue, before this one. */
typedef void log_queue_deliver_t(void *context, int tag, const char *line,
				 uint64_t lost);

/* release(context), which may be NULL, is called after the last delivery. */
struct log_queue *log_queue_create(log_queue_deliver_t *deliver,
				   void (*release)(void *context),
				   void *context);

/* Lines that are queued are still delivered. Accepts NULL. */
void log_queue_destroy(struct log_queue *queue);

void log_queue_post(struct log_queue *queue, int tag, const char *line);

/* Whether everything was delivered by until_ms. */
bool log_queue_flush(struct log_queue *queue, int64_t until_ms);

#endif
