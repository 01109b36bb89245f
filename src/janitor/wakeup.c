/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Waking the janitor when a descriptor has an event. */
#include "janitor/wakeup.h"

#include <stdalign.h>
#include <unistd.h>

/* Further events keep the epoll descriptor readable, so none is lost. */
#define EVENTS_AT_ONCE 64

int wakeup_always(const struct context *context, int fd, uint32_t events,
		  int64_t *due_ms)
{
	struct epoll_event event = { .events = events, .data.ptr = due_ms };

	if (fd < 0)
		return fd;
	if (epoll_ctl(context->epoll_fd, EPOLL_CTL_ADD, fd, &event) < 0)
		return last_error();
	return 0;
}

/*
 * Closing fd would not take it out of the epoll set while a child that has just
 * been forked still has a copy of it.
 */
void wakeup_remove(const struct context *context, int fd)
{
	if (fd >= 0)
		epoll_ctl(context->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

void wakeup_clear(const struct context *context, int *slot)
{
	wakeup_remove(context, *slot);
	release_fd(slot);
}

bool wakeup_once(const struct context *context, int *slot, int fd,
		 uint32_t events, int64_t *due_ms)
{
	wakeup_clear(context, slot);
	*slot = fd;
	if (wakeup_always(context, fd, events | EPOLLONESHOT, due_ms) < 0)
		release_fd(slot);
	return *slot >= 0;
}

void wakeup_deliver(const struct context *context)
{
	struct epoll_event events[EVENTS_AT_ONCE];
	int count = epoll_wait(context->epoll_fd, events, EVENTS_AT_ONCE, 0);

	for (int i = 0; i < count; i++)
		*(int64_t *)events[i].data.ptr = 0;
}

void inotify_read_all(int fd,
		      void (*visit)(const struct inotify_event *event,
				    void *data),
		      void *data)
{
	alignas(struct inotify_event) char buffer[4096];
	ssize_t length;

	while ((length = read(fd, buffer, sizeof(buffer))) > 0) {
		for (const char *at = buffer; at < buffer + length;) {
			const struct inotify_event *event = (const void *)at;

			visit(event, data);
			at += sizeof(*event) + event->len;
		}
	}
}
