/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A bounded queue of lines, delivered in order by a thread that exists only
 * while there are any. Posting never blocks, even if delivery does for ever.
 */
#ifndef CGROUP2X_UTIL_OUTBOX_H
#define CGROUP2X_UTIL_OUTBOX_H

#include "common/util/base.h"

#define OUTBOX_THREAD "cg2x-outbox"

struct outbox;

/* lost is how many lines were dropped, for want of room, before this one. */
typedef void outbox_deliver_t(void *context, int tag, const char *line,
			      uint64_t lost);

/* release(context), which may be NULL, is called after the last delivery. */
struct outbox *outbox_create(outbox_deliver_t *deliver,
			     void (*release)(void *context), void *context);

/* Lines that are queued are still delivered. Accepts NULL. */
void outbox_destroy(struct outbox *outbox);

void outbox_post(struct outbox *outbox, int tag, const char *line);

/* Whether everything was delivered by until_ms. */
bool outbox_flush(struct outbox *outbox, int64_t until_ms);

#endif
