/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Signalling a step's processes, waiting for them to go, and listing the
 * threads that survive SIGKILL.
 *
 * These functions run as root on pids that can be reused at any moment. Each
 * process is checked to be in the step just before it is signalled, and the
 * process in cg->stepd is never signalled. A process that has gone is no error.
 * After any other error a function goes on with the remaining processes, and
 * returns the first error.
 *
 * doc/internals/janitor.md says who kills, and when.
 */
#ifndef CGROUP2X_CGROUP_KILL_H
#define CGROUP2X_CGROUP_KILL_H

#include "common/cgroup/stepcg.h"

enum kill_flag {
	/*
	 * Leave a process that is writing its core file to finish. A helper is
	 * spared only while a task or a task epilog is writing one too.
	 */
	KILL_SPARE_DUMPING = 1 << 0,
	/*
	 * Find the processes through the lists of threads. This is slower, but
	 * it also finds a thread whose process is not listed in the step.
	 */
	KILL_BY_THREAD = 1 << 1,
};

/*
 * Send SIGKILL to the processes in reach, and then thaw the tasks so that a
 * suspended step can die. This does not wait for them to exit. The tasks are
 * always killed, so reach must be REACH_TASKS, REACH_JOB or REACH_HELPERS_TOO.
 * flags is a set of enum kill_flag.
 */
int stepcg_kill(const struct stepcg *cg, enum stepcg_reach reach,
		unsigned int flags);

/*
 * Send a signal to every process of the step, helpers included on v2. If parent
 * is not 0, only the direct children of that process get it.
 */
int stepcg_signal(const struct stepcg *cg, int signal, pid_t parent);

/*
 * Send SIGCONT and then SIGTERM, as Slurm does for a cancel. children_too is
 * SignalChildrenProcesses of cgroup.conf. With it, every process in reach gets
 * the signals.
 *
 * Without it, only slurmstepd's direct children get them. If slurmstepd is gone
 * or none of its children got SIGTERM, they go to each process in reach whose
 * parent is not in reach, such as a daemon that a task has left.
 *
 * Returns 0 if any process got SIGTERM, or if there was none to signal.
 */
int stepcg_terminate(const struct stepcg *cg, enum stepcg_reach reach,
		     bool children_too);

/* Whether a process in reach is writing a core file. */
bool stepcg_is_dumping(const struct stepcg *cg, enum stepcg_reach reach);

/*
 * Returns a descriptor that gives POLLPRI when the last of the tasks has gone.
 * The caller closes it. A freeze or a thaw gives POLLPRI too. The result is
 * negative if the tasks have gone already, and on v1.
 */
int stepcg_watch_empty(const struct stepcg *cg);

/*
 * Wait until stepcg_is_empty() is true, or until the time until_ms. Returns
 * whether the step is empty. This sends no signal.
 */
bool stepcg_await_empty(const struct stepcg *cg, enum stepcg_reach reach,
			int64_t until_ms);

/*
 * Which threads survivors_list() takes for survivors of SIGKILL. That depends
 * on which parts of the step the caller knows to have been killed.
 *
 * A dying thread counts under every value. A thread is dying if it has SIGKILL
 * pending. A task's thread is also dying if it is in its exit. A thread of a
 * helper or of the task epilog must be asleep in its exit, since those may run
 * commands that exit normally.
 *
 * The order matters: from SURVIVORS_TASKS on, each value adds threads.
 */
enum survivors {
	/* Only the dying threads. */
	SURVIVORS_DYING,
	/*
	 * The same, for a cgroup that a requeued job has reused. The new run's
	 * tasks would hide unlisted threads from stepcg_has_unlisted(). So on
	 * v2, if no listed thread is dying, /proc is searched, which is slow.
	 */
	SURVIVORS_EARLIER_RUN,
	/* Also every thread of the tasks. */
	SURVIVORS_TASKS,
	/* Also every thread of the task epilog. */
	SURVIVORS_JOB,
	/* Also every thread of the helpers. */
	SURVIVORS_ALL,
};

/*
 * Fill an empty list with the ids of the surviving threads. If no listed thread
 * survives, and stepcg_has_unlisted() notices unlisted ones, the list gets the
 * one entry UNLISTED_THREADS. Under SURVIVORS_EARLIER_RUN it gets their real
 * ids instead.
 */
int survivors_list(const struct stepcg *cg, enum survivors which,
		   struct pidlist *threads);

/*
 * The time at which to repeat a kill that was sent at now_ms. attempt numbers
 * that kill, from 0. The interval doubles with each attempt, up to a cap. The
 * result is never later than deadline_ms.
 */
int64_t kill_next_ms(int64_t now_ms, int64_t deadline_ms, uint32_t attempt);

#endif
