/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A descriptor that makes something due when the kernel signals it. */
#ifndef CGROUP2X_JANITOR_WAKEUP_H
#define CGROUP2X_JANITOR_WAKEUP_H

#include <sys/epoll.h>
#include <sys/inotify.h>

#include "janitor/context.h"

/*
 * Take over fd, in the place of the descriptor at slot. Its next event, and
 * only that, sets *due_ms to 0. A negative fd only empties the slot. Returns
 * whether the slot now has a descriptor.
 */
bool wakeup_set(const struct context *context, int *slot, int fd,
		uint32_t events, int64_t *due_ms);

void wakeup_clear(const struct context *context, int *slot);

/* For a descriptor that stays its owner's, and signals again until read. */
int wakeup_add(const struct context *context, int fd, uint32_t events,
	       int64_t *due_ms);
void wakeup_remove(const struct context *context, int fd);

/* Deliver the events that have come. Does not wait. */
void wakeup_deliver(const struct context *context);

/* Visit every event that is waiting. fd must not block. */
void inotify_read_all(int fd,
		      void (*visit)(const struct inotify_event *event,
				    void *data),
		      void *data);

#endif
