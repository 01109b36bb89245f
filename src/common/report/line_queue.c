/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bounded queue of lines, delivered by a thread of its own. */
#include "common/report/line_queue.h"

#include <string.h>
#include <sys/queue.h>

#include "common/report/thresholds.h"
#include "common/util/async_call.h"

struct queued_line {
	STAILQ_ENTRY(queued_line) link;
	uint64_t lost;
	int tag;
	char line[];
};

struct line_queue {
	pthread_mutex_t lock;
	pthread_cond_t idle; /* is signalled when the thread ends */
	STAILQ_HEAD(queued_lines, queued_line) lines;
	size_t queued;
	uint64_t lost; /* lines dropped since the last one was queued */
	bool delivering; /* whether the thread exists */
	bool destroyed; /* whether the owner has let go of the queue */
	line_queue_deliver_t *deliver;
	void (*release)(void *context);
	void *context;
};

struct line_queue *line_queue_create(line_queue_deliver_t *deliver,
				     void (*release)(void *context),
				     void *context)
{
	struct line_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	pthread_mutex_init(&queue->lock, NULL);
	condition_init(&queue->idle);
	STAILQ_INIT(&queue->lines);
	queue->deliver = deliver;
	queue->release = release;
	queue->context = context;
	return queue;
}

static struct queued_line *take_oldest(struct line_queue *queue)
{
	struct queued_line *item = STAILQ_FIRST(&queue->lines);

	if (item) {
		STAILQ_REMOVE_HEAD(&queue->lines, link);
		queue->queued--;
	}
	return item;
}

/* Unlock, and free the queue if neither its owner nor its thread needs it. */
static void unlock_or_free(struct line_queue *queue)
{
	bool unused = queue->destroyed && !queue->delivering;

	pthread_mutex_unlock(&queue->lock);
	if (!unused)
		return;
	while (queue->queued)
		free(take_oldest(queue));
	if (queue->release)
		queue->release(queue->context);
	pthread_cond_destroy(&queue->idle);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

static void deliver_all(void *data)
{
	struct line_queue *queue = data;
	struct queued_line *item;

	thread_name(LINE_QUEUE_THREAD);
	pthread_mutex_lock(&queue->lock);
	while ((item = take_oldest(queue))) {
		pthread_mutex_unlock(&queue->lock);
		queue->deliver(queue->context, item->tag, item->line,
			       item->lost);
		free(item);
		pthread_mutex_lock(&queue->lock);
	}
	queue->delivering = false;
	pthread_cond_broadcast(&queue->idle);
	unlock_or_free(queue);
}

/*
 * Start the thread if it is needed. The caller holds the lock. The start can
 * fail while the job is out of memory. The next post, flush or destroy then
 * tries again.
 */
static void start_delivery(struct line_queue *queue)
{
	struct async_call *call = NULL;

	if (queue->queued && !queue->delivering)
		queue->delivering =
			async_call_start(&call, deliver_all, NULL, queue) == 0;
	/* The thread runs on, and nobody waits for it. */
	async_call_drop(call);
}

void line_queue_destroy(struct line_queue *queue)
{
	if (!queue)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->destroyed = true;
	start_delivery(queue);
	unlock_or_free(queue);
}

void line_queue_post(struct line_queue *queue, int tag, const char *line)
{
	size_t size = strlen(line) + 1;
	struct queued_line *item = malloc(sizeof(*item) + size);

	pthread_mutex_lock(&queue->lock);
	if (item && queue->queued < QUEUED_LINES_MAX) {
		item->tag = tag;
		item->lost = queue->lost;
		memcpy(item->line, line, size);
		STAILQ_INSERT_TAIL(&queue->lines, item, link);
		queue->queued++;
		queue->lost = 0;
	} else {
		queue->lost++;
		free(item);
	}
	start_delivery(queue);
	pthread_mutex_unlock(&queue->lock);
}

bool line_queue_flush(struct line_queue *queue, int64_t until_ms)
{
	bool empty;

	pthread_mutex_lock(&queue->lock);
	start_delivery(queue);
	while (queue->delivering)
		if (!condition_wait(&queue->idle, &queue->lock, until_ms))
			break;
	empty = !queue->delivering && !queue->queued;
	pthread_mutex_unlock(&queue->lock);
	return empty;
}
