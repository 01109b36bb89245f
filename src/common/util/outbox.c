/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bounded queue of lines, delivered by a thread of its own. */
#include "common/util/outbox.h"

#include <string.h>
#include <sys/queue.h>

#include "common/util/errand.h"

#define QUEUED_MAX 1024

struct letter {
	STAILQ_ENTRY(letter) link;
	uint64_t lost;
	int tag;
	char line[];
};

struct outbox {
	pthread_mutex_t lock;
	pthread_cond_t idle;
	STAILQ_HEAD(letters, letter) letters;
	size_t queued;
	uint64_t lost;
	bool delivering;
	bool destroyed;
	outbox_deliver_t *deliver;
	void (*release)(void *context);
	void *context;
};

struct outbox *outbox_create(outbox_deliver_t *deliver,
			     void (*release)(void *context), void *context)
{
	struct outbox *outbox = calloc(1, sizeof(*outbox));

	if (!outbox)
		return NULL;
	pthread_mutex_init(&outbox->lock, NULL);
	condition_init(&outbox->idle);
	STAILQ_INIT(&outbox->letters);
	outbox->deliver = deliver;
	outbox->release = release;
	outbox->context = context;
	return outbox;
}

static struct letter *take(struct outbox *outbox)
{
	struct letter *letter = STAILQ_FIRST(&outbox->letters);

	if (letter) {
		STAILQ_REMOVE_HEAD(&outbox->letters, link);
		outbox->queued--;
	}
	return letter;
}

/* Unlock, and free the outbox if neither its owner nor its thread needs it. */
static void unlock_or_free(struct outbox *outbox)
{
	bool unused = outbox->destroyed && !outbox->delivering;

	pthread_mutex_unlock(&outbox->lock);
	if (!unused)
		return;
	while (outbox->queued)
		free(take(outbox));
	if (outbox->release)
		outbox->release(outbox->context);
	pthread_cond_destroy(&outbox->idle);
	pthread_mutex_destroy(&outbox->lock);
	free(outbox);
}

static void *deliver_all(void *data)
{
	struct outbox *outbox = data;
	struct letter *letter;

	thread_name(OUTBOX_THREAD);
	pthread_mutex_lock(&outbox->lock);
	while ((letter = take(outbox))) {
		pthread_mutex_unlock(&outbox->lock);
		outbox->deliver(outbox->context, letter->tag, letter->line,
				letter->lost);
		free(letter);
		pthread_mutex_lock(&outbox->lock);
	}
	outbox->delivering = false;
	pthread_cond_broadcast(&outbox->idle);
	unlock_or_free(outbox);
	return NULL;
}

/* A job that is out of memory may deny us a thread; the next call retries. */
static void start_delivery(struct outbox *outbox)
{
	if (outbox->queued && !outbox->delivering)
		outbox->delivering = thread_spawn(deliver_all, outbox) == 0;
}

void outbox_destroy(struct outbox *outbox)
{
	if (!outbox)
		return;
	pthread_mutex_lock(&outbox->lock);
	outbox->destroyed = true;
	start_delivery(outbox);
	unlock_or_free(outbox);
}

void outbox_post(struct outbox *outbox, int tag, const char *line)
{
	size_t size = strlen(line) + 1;
	struct letter *letter = malloc(sizeof(*letter) + size);

	pthread_mutex_lock(&outbox->lock);
	if (letter && outbox->queued < QUEUED_MAX) {
		letter->tag = tag;
		letter->lost = outbox->lost;
		memcpy(letter->line, line, size);
		STAILQ_INSERT_TAIL(&outbox->letters, letter, link);
		outbox->queued++;
		outbox->lost = 0;
	} else {
		outbox->lost++;
		free(letter);
	}
	start_delivery(outbox);
	pthread_mutex_unlock(&outbox->lock);
}

bool outbox_flush(struct outbox *outbox, int64_t until_ms)
{
	bool empty;

	pthread_mutex_lock(&outbox->lock);
	start_delivery(outbox);
	while (outbox->delivering &&
	       condition_wait(&outbox->idle, &outbox->lock, until_ms))
		;
	empty = !outbox->delivering && !outbox->queued;
	pthread_mutex_unlock(&outbox->lock);
	return empty;
}
