/* SPDX-License-Identifier: GPL-2.0-or-later */
/* inotify on slurmd's spool folder. */
#include "janitor/job_watch.h"

#include <string.h>

#include "common/thresholds.h"
#include "common/slurm/cred_state.h"
#include "common/util/clock.h"
#include "janitor/wakeup.h"

void job_watch_open(struct job_watch *watch, const struct context *context)
{
	*watch = (struct job_watch){
		.fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
		.events_ms = NEVER_MS,
	};
	if (watch->fd >= 0 &&
	    inotify_add_watch(watch->fd, context->site.spool_dir, IN_CREATE) >=
		    0 &&
	    wakeup_add(context, watch->fd, EPOLLIN, &watch->events_ms) == 0)
		return;
	report_log(context->reporter, REPORT_ERROR,
		   "the janitor cannot watch %s: %s. It looks again every %s.",
		   context->site.spool_dir, error_word(last_error()).str,
		   span_word(JANITOR_POLL_MS).str);
	release_fd(&watch->fd);
}

void job_watch_close(struct job_watch *watch, struct context *context)
{
	wakeup_clear(context, &watch->fd);
	free(context->jobs);
	context->jobs = NULL;
}

bool job_watch_has_events(const struct job_watch *watch)
{
	return !watch->events_ms;
}

static void take_event(const struct inotify_event *event, void *data)
{
	struct job_watch *watch = data;

	if (!event->len || !strcmp(event->name, CRED_STATE_FILE))
		watch->read_ms = 0;
}

bool job_watch_attend(struct job_watch *watch, struct context *context)
{
	struct job_list *jobs = NULL;
	bool failed;
	int rc;

	if (job_watch_has_events(watch))
		inotify_read_all(watch->fd, take_event, watch);
	watch->events_ms = NEVER_MS;
	if (clock_now_ms() < watch->read_ms)
		return false;
	rc = cred_state_read(context->site.spool_dir, &jobs);
	failed = rc < 0 && rc != -ENOENT;
	if (failed && !watch->told)
		report_log(context->reporter, REPORT_ERROR,
			   "the janitor cannot read %s/" CRED_STATE_FILE
			   ": %s. Until it can, it learns of no job's end.",
			   context->site.spool_dir, error_word(rc).str);
	watch->told = failed;
	watch->read_ms = failed || watch->fd < 0 ?
				 clock_now_ms() + JANITOR_POLL_MS :
				 NEVER_MS;
	if (rc < 0)
		return false;
	free(context->jobs);
	context->jobs = jobs;
	return true;
}
