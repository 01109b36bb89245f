/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The monitor: one thread for each step, named cg2x-monitor, which sleeps until
 * the kernel says that memory or pids are short, or until a timer is due. It
 * then takes a "look": it reads the step's memory counters and passes any new
 * OOM kills to oom/. It also gives the other features their turns: storm/,
 * thrash/, memory_signal/ and pids_limit/.
 *
 *   monitor.c        The thread: when it sleeps, and whom it calls.
 *   memory_events.c  The descriptors that wake it, and the counters.
 *   pace.c           When to look again without a wake-up.
 *   headroom.c       Whether a look is safe. slurmstepd shares the job's memory
 *                    limit, so a look could itself cause a kill.
 *   activity.c       CPU time and page faults, for storm/ and thrash/.
 *
 * The functions below are for the thread that is in one of Slurm's hooks. The
 * monitor can block on a process of the job, so none of them waits for it for
 * longer than MONITOR_WAIT_MS.
 */
#ifndef CGROUP2X_TASK_MONITOR_MONITOR_H
#define CGROUP2X_TASK_MONITOR_MONITOR_H

#include "plugins/task/cgroup2x/oom/victims.h"
#include "plugins/task/cgroup2x/step.h"

struct monitor;

/*
 * Open the step's counters, and count its kills from this moment on. If
 * step_ends_at_first_kill(), this also has a v2 kernel kill the step as a
 * group. The step must outlive the monitor. Returns 0 or a negative errno.
 */
int monitor_create(struct monitor **monitor, struct step *step);

/* Whether the kernel log could be opened. Without it no victim has a name. */
bool monitor_reads_kernel_log(const struct monitor *monitor);

/*
 * Start the thread. Returns 0 or a negative errno, which is -EINVAL if the
 * monitor has been started or stopped before.
 */
int monitor_start(struct monitor *monitor);

/*
 * The step's OOM kills so far. This reads the kernel's counter, so it is right
 * whether or not the thread is running.
 */
uint64_t monitor_kills(struct monitor *monitor);

/*
 * If the counter shows kills that the thread has not dealt with, wake the
 * thread and wait for it. Once such a wait has timed out, later calls return at
 * once.
 */
void monitor_catch_up(struct monitor *monitor);

/* Whether the OOM killer killed this process. Call monitor_catch_up() first. */
enum was_victim monitor_was_victim(struct monitor *monitor, pid_t pid);

/*
 * Have the monitor take a last look, end any hold, and stop. This may be called
 * more than once. If the thread has never started, the caller's thread takes
 * the look, with no time limit. Returns -ETIMEDOUT if the thread is stuck; it
 * then stops by itself when it can.
 */
int monitor_stop(struct monitor *monitor);

/*
 * After monitor_stop(), report any kills that have come since. This runs on the
 * caller's thread, and does nothing while the monitor's thread is stuck.
 */
void monitor_report_late_kills(struct monitor *monitor);

/*
 * Stop the monitor and free it. A thread that is stuck frees it later instead.
 * Accepts NULL. slurmstepd just exits, but the unit tests need this to find
 * leaks.
 */
void monitor_destroy(struct monitor *monitor);

#endif
