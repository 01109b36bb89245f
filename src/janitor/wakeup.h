/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Waking the janitor when a descriptor has an event. There are no callbacks.
 * Each descriptor is tied to a variable that holds the time at which some work
 * is due, and an event sets that time to 0, which means at once. The variable
 * must stay in place for as long as the descriptor is watched.
 */
#ifndef CGROUP2X_JANITOR_WAKEUP_H
#define CGROUP2X_JANITOR_WAKEUP_H

#include <sys/epoll.h>
#include <sys/inotify.h>

#include "janitor/context.h"

/*
 * Watch fd for one event, which sets *due_ms to 0. This takes over fd and keeps
 * it in *slot, after closing the descriptor that was there. If fd is negative
 * or cannot be watched, the slot is left empty. Returns whether the slot has a
 * descriptor.
 */
bool wakeup_once(const struct context *context, int *slot, int fd,
		 uint32_t events, int64_t *due_ms);

/* Stop watching the descriptor in *slot, if there is one, and close it. */
void wakeup_clear(const struct context *context, int *slot);

/*
 * Watch fd for any number of events. It wakes the janitor again and again until
 * the caller has read them. The caller keeps fd. Returns 0 or a negative errno.
 * If fd is negative, it is returned as the error.
 */
int wakeup_always(const struct context *context, int fd, uint32_t events,
		  int64_t *due_ms);

/* Stop watching fd, without closing it. Accepts a negative fd. */
void wakeup_remove(const struct context *context, int fd);

/*
 * Set the due times of descriptors that have an event, without waiting. If
 * there are very many, the rest are left for the next call.
 */
void wakeup_deliver(const struct context *context);

/* Visit each event that waits on a non-blocking inotify descriptor. */
void inotify_read_all(int fd,
		      void (*visit)(const struct inotify_event *event,
				    void *data),
		      void *data);

#endif
