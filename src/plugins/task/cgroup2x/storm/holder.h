/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The list of a step's holds, and the thread that ends them, cg2x-holder.
 * common/cgroup/hold.h does the freezing itself.
 *
 * The monitor's thread calls the functions below, but it can block on a process
 * of the job. So every hold has a time at which it ends, and the holder's
 * thread lets go at that time, or up to HEADROOM_WAIT_MS later if the job is at
 * its memory limit. That thread also ends all holds when a signal is waiting
 * for a held process. SIGCHLD ends none, and SIGKILL only the hold of that
 * process. The holder's thread reads nothing that can block.
 *
 * After a signal, nothing is held for step->grace_ms, so that a trap can run
 * and a second Ctrl-C works. Nothing is held once the step has been sent
 * SIGKILL, or SIGTERM beside the stock proctrack plugin.
 *
 * A hold "counts" if it delays the job. A parent that is frozen while its
 * attempt runs would have been waiting anyway, so that hold does not count.
 */
#ifndef CGROUP2X_TASK_STORM_HOLDER_H
#define CGROUP2X_TASK_STORM_HOLDER_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/step.h"

struct holder;

/* A summary of the holds that count. */
struct holder_summary {
	bool is_holding;
	uint64_t holds;
	int64_t held_ms; /* the time during which there was at least one */
	char command[PROC_NAME_SIZE]; /* the name of the latest, or "" */
};

/*
 * Returns 0 or -ENOMEM. keeps_rate is for throttle. With it, the holder ignores
 * a waiting signal of job control or of a profiler. proctrack/cgroup2x still
 * ends the holds for most signals that Slurm sends: see container_signal().
 */
int holder_create(struct holder **holder, const struct step *step,
		  bool keeps_rate);

/* End all holds, and free the holder. Accepts NULL. */
void holder_destroy(struct holder *holder);

/*
 * Call hold_prepare(), so that a holder_add_thread() soon afterwards takes
 * effect at once. Returns false if that fails, or if nothing may be held now.
 */
bool holder_prepare(struct holder *holder, pid_t pid);

/*
 * Hold a process's main thread until until_ms, and return whether it is held.
 * The hold does not count until holder_count() is called.
 */
bool holder_add_thread(struct holder *holder, pid_t pid, int64_t until_ms);

/*
 * Hold a whole process until until_ms, and return whether it is held. The hold
 * counts at once. This refuses a task's first process, and a process that is
 * exiting or has a signal waiting. A hold that exists already is left as it is.
 */
bool holder_add_process(struct holder *holder, pid_t pid, int64_t until_ms);

/* Make the hold of pid count from this moment, under the name of command. */
void holder_count(struct holder *holder, pid_t pid, const char *command);

/* Move the end of a hold to until_ms. Returns false if pid is not held. */
bool holder_extend(struct holder *holder, pid_t pid, int64_t until_ms);

/* Let go of pid at once, if it is held. */
void holder_release(struct holder *holder, pid_t pid);

/* Accepts NULL, for which the summary is empty. */
struct holder_summary holder_summarize(struct holder *holder);

#endif
