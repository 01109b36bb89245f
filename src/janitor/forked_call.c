/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work in a child process that the janitor never waits for. */
#include "janitor/forked_call.h"

#include "common/util/backoff.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

int forked_call_start(struct forked_call *call, const struct context *context,
		      int (*work)(void *data), const void *data, size_t size)
{
	int rc = child_start(&call->child, call->name, work, data, size);

	call->asked_ms = clock_now_ms();
	call->due_ms = NEVER_MS;
	if (rc == 0)
		rc = wakeup_always(context, child_fd(call->child), EPOLLIN,
				   &call->due_ms);
	if (rc < 0)
		forked_call_abandon(call, context);
	return rc;
}

int forked_call_collect(struct forked_call *call, const struct context *context,
			void *data)
{
	struct child *child = call->child;

	if (call->due_ms)
		return -EINPROGRESS;
	wakeup_remove(context, child_fd(child));
	call->child = NULL;
	return child_finish(child, data);
}

void forked_call_cut_short(struct forked_call *call,
			   const struct context *context, void *data)
{
	child_stop(call->child);
	call->due_ms = 0;
	forked_call_collect(call, context, data);
}

void forked_call_abandon(struct forked_call *call,
			 const struct context *context)
{
	if (!call->child)
		return;
	wakeup_remove(context, child_fd(call->child));
	child_finish(call->child, NULL);
	call->child = NULL;
}

int64_t forked_call_retry_ms(uint32_t *failures, int64_t cap_ms)
{
	int64_t interval_ms =
		backoff_interval_ms(RETRY_FIRST_MS, cap_ms, (*failures)++);

	return clock_now_ms() + backoff_jitter_ms(interval_ms, clock_noise());
}
