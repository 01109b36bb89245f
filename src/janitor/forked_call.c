/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Work in a forked child, such as a call to the controller, which the janitor
 * never waits for. */
#include "janitor/forked_call.h"

#include "common/policy/backoff.h"
#include "common/thresholds.h"
#include "common/util/child_call.h"
#include "common/util/clock.h"
#include "janitor/wakeup.h"

int forked_call_start(struct forked_call *call, const struct context *context,
		      int (*work)(void *data), const void *data, size_t size)
{
	int rc = child_call_start(&call->async, work, data, size);

	call->asked_ms = clock_now_ms();
	call->due_ms = NEVER_MS;
	if (rc == 0)
		rc = wakeup_add(context, async_call_fd(call->async), EPOLLIN,
				&call->due_ms);
	if (rc < 0)
		forked_call_abandon(call, context);
	return rc;
}

int forked_call_collect(struct forked_call *call, const struct context *context,
			void *data)
{
	struct async_call *async = call->async;

	if (call->due_ms || !async_call_wait(async, 0))
		return -EINPROGRESS;
	wakeup_remove(context, async_call_fd(async));
	call->async = NULL;
	return child_call_finish(async, data);
}

void forked_call_abandon(struct forked_call *call,
			 const struct context *context)
{
	if (call->async)
		wakeup_remove(context, async_call_fd(call->async));
	async_call_drop(call->async);
	call->async = NULL;
}

int64_t forked_call_retry_ms(uint32_t *failures, int64_t cap_ms)
{
	int64_t interval_ms =
		backoff_interval_ms(RETRY_FIRST_MS, cap_ms, (*failures)++);

	return clock_now_ms() + backoff_jitter_ms(interval_ms, clock_noise());
}
