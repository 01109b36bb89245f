/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling a job's owner what is stuck. */
#include "plugins/proctrack/cgroup2x/stuck_notice.h"

#include "common/cgroup/empty.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/thresholds.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"

static void tell_when_due(void *data)
{
	const struct stuck_notice *notice = data;
	const int64_t wait_ms = notice->timeout_ms - TIMER_EARLY_MS;
	struct text message;

	clock_sleep_ms(notice->killed_ms + wait_ms - clock_now_ms());
	message = notes_read_stuck(notice->cg);
	if (!message.length || stepcg_is_empty(notice->cg, REACH_JOB))
		return;
	text_add(&message,
		 ". SIGKILL has had no effect for %s, so %s may be drained. "
		 "Tell your administrator.",
		 span_word(wait_ms).str, notice->node);
	report_user(notice->reporter, message.str);
}

void stuck_notice_plan(struct stuck_notice *notice, int64_t killed_ms)
{
	struct async_call *call = NULL;

	if (atomic_exchange(&notice->is_planned, true))
		return;
	notice->killed_ms = killed_ms;
	async_call_start(&call, tell_when_due, NULL, notice);
	async_call_drop(call);
}
