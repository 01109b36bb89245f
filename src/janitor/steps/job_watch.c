/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeping an up-to-date copy of slurmd's list of jobs. */
#include "janitor/steps/job_watch.h"

#include <string.h>

#include "common/util/clock.h"
#include "janitor/steps/cred_state.h"
#include "janitor/thresholds.h"
#include "janitor/wakeup.h"

void job_watch_open(struct job_watch *watch, const struct context *context)
{
	*watch = (struct job_watch){
		.fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
		.events_ms = NEVER_MS,
	};
	if (watch->fd >= 0 &&
	    inotify_add_watch(watch->fd, context->config.spool_dir,
			      IN_CREATE | IN_MOVED_TO) >= 0 &&
	    wakeup_always(context, watch->fd, EPOLLIN, &watch->events_ms) == 0)
		return;
	report_log(context->reporter, REPORT_ERROR,
		   "the janitor cannot watch %s: %s. It looks again every %s.",
		   context->config.spool_dir, error_word(last_error()).str,
		   span_word(JANITOR_POLL_MS).str);
	release_fd(&watch->fd);
}

void job_watch_close(struct job_watch *watch, const struct context *context)
{
	wakeup_clear(context, &watch->fd);
	free(watch->list);
	watch->list = NULL;
}

static void take_event(const struct inotify_event *event, void *data)
{
	struct job_watch *watch = data;

	/* An event without a name can mean that events have been lost. */
	if (!event->len || !strcmp(event->name, CRED_STATE_FILE))
		watch->read_ms = 0;
}

static void log_failure(const struct context *context, int rc)
{
	report_log(context->reporter, REPORT_ERROR,
		   "the janitor cannot read %s/" CRED_STATE_FILE
		   ": %s. Until it can, it backs up only steps whose "
		   "slurmstepd is gone.",
		   context->config.spool_dir,
		   rc == -EPROTONOSUPPORT ?
			   "its layout is that of a newer Slurm" :
		   rc == -EBADMSG ? "its layout is not understood" :
				    error_word(rc).str);
}

static void read_list(struct job_watch *watch, const struct context *context)
{
	struct job_list *list = NULL;
	int rc = cred_state_read(context->config.spool_dir, &list);
	bool error_may_pass;

	/* The new file wakes the janitor. The poll is in case slurmd dies. */
	watch->is_stale = rc == -EAGAIN;
	if (watch->is_stale) {
		watch->read_ms = clock_now_ms() + JANITOR_POLL_MS;
		return;
	}
	/*
	 * slurmd has saved no list yet, or somebody has removed it. Keep the
	 * last list, or start with an empty one. That counts as current,
	 * because the next file will appear after every step that is known now.
	 */
	if (rc == -ENOENT) {
		list = watch->list ? watch->list : calloc(1, sizeof(*list));
		watch->list = NULL;
		rc = list ? 0 : -ENOMEM;
	}
	if (rc < 0 && rc != watch->logged_error) {
		log_failure(context, rc);
		watch->logged_error = rc;
	}
	/*
	 * Poll if there is no inotify, or after an error that may pass. A file
	 * that is not understood is read again only when it has changed.
	 */
	error_may_pass = rc < 0 && rc != -EBADMSG && rc != -EPROTONOSUPPORT;
	if (error_may_pass || watch->fd < 0)
		watch->read_ms = clock_now_ms() + JANITOR_POLL_MS;
	else
		watch->read_ms = NEVER_MS;
	free(watch->list);
	watch->list = list;
}

bool job_watch_run_due(struct job_watch *watch, const struct context *context,
		       bool must_be_current)
{
	/* Without inotify, only a read shows whether the list is current. */
	const bool must_read = must_be_current && watch->fd < 0 && watch->list;

	if (!watch->events_ms || must_be_current)
		inotify_read_all(watch->fd, take_event, watch);
	watch->events_ms = NEVER_MS;
	if (clock_now_ms() < watch->read_ms && !must_read)
		return false;
	read_list(watch, context);
	return true;
}
