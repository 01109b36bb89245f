/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeping an up-to-date copy of slurmd's list of jobs: see cred_state.h.
 * inotify on SlurmdSpoolDir tells when slurmd has saved a new list. If inotify
 * cannot be had, the list is read every JANITOR_POLL_MS.
 */
#ifndef CGROUP2X_JANITOR_JOB_WATCH_H
#define CGROUP2X_JANITOR_JOB_WATCH_H

#include "janitor/context.h"
#include "janitor/steps/cred_state.h"

struct job_watch {
	int fd; /* the inotify descriptor; negative if there is no watch */
	int64_t events_ms; /* 0 when fd has events, and otherwise NEVER_MS */
	int64_t read_ms; /* when to read the list next, or NEVER_MS */
	struct job_list *list; /* NULL while it cannot be read */
	/* True while slurmd replaces its file. The list is then the old one. */
	bool is_stale;
	int logged_error; /* the last error that was logged, or 0 */
};

/* Start to watch, and log it if that fails. The first read is due at once. */
void job_watch_open(struct job_watch *watch, const struct context *context);

/* Stop watching, and free the list. */
void job_watch_close(struct job_watch *watch, const struct context *context);

/*
 * Read the list if that is due, and return whether it was. Call this again by
 * watch->read_ms.
 *
 * With must_be_current, this checks for a new list even if no event has woken
 * the janitor yet. watch->list, unless it is NULL or stale, was then slurmd's
 * latest at some moment during the call. job_end_take_list() needs that for a
 * new step. If slurmd has no file at all, the last list is kept, or an empty
 * one is made.
 */
bool job_watch_run_due(struct job_watch *watch, const struct context *context,
		       bool must_be_current);

#endif
