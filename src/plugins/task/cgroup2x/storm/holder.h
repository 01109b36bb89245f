/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a storm holds, and the thread that lets it go: when its time is up, or
 * when a signal is waiting for it. The monitor can block on a process of the
 * job's. This thread reads nothing that can.
 *
 * After a signal nothing is held for the step's grace, so that a trap can run
 * and a second Ctrl-C works. Nothing is held in a step that is ending either.
 */
#ifndef CGROUP2X_TASK_STORM_HOLDER_H
#define CGROUP2X_TASK_STORM_HOLDER_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/step.h"

struct holder;

/* Of the holds that count: those that have delayed the job. */
struct holder_summary {
	bool is_holding;
	uint64_t holds;
	int64_t held_ms; /* the time in which anything was held */
	char command[PROC_NAME_SIZE]; /* the last that was held, or "" */
};

/* With keeps_rate, the signals of job control and of profilers end no hold. */
int holder_create(struct holder **holder, const struct step *step,
		  bool keeps_rate);

/* Lets everything go. Accepts NULL. */
void holder_destroy(struct holder *holder);

/* Do hold_prepare(). Returns false if that fails, or if nothing may be held
 * now. */
bool holder_prepare(struct holder *holder, pid_t pid);

/* Hold a main thread, and return whether it is held. It does not count yet. */
bool holder_add_thread(struct holder *holder, pid_t pid, int64_t until_ms);

/* Hold a whole process, unless it is a task of the step. This counts. */
bool holder_add_process(struct holder *holder, pid_t pid, int64_t until_ms);

/* From now on this hold counts, under the name of command. */
void holder_count(struct holder *holder, pid_t pid, const char *command);

/* Set the end of a hold anew. Returns false if pid is not held any more. */
bool holder_extend(struct holder *holder, pid_t pid, int64_t until_ms);

void holder_release(struct holder *holder, pid_t pid);

/* Accepts NULL. */
struct holder_summary holder_summarize(struct holder *holder);

#endif
