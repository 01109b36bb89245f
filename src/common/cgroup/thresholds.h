/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_CGROUP_THRESHOLDS_H
#define CGROUP2X_CGROUP_THRESHOLDS_H

/* slurmd allows a job this long after SIGTERM, even if KillWait is less. */
#define KILL_WAIT_MIN_MS 5000

/* Repeated kills start this far apart, which is time enough for most exits, */
#define KILL_FIRST_INTERVAL_MS 125

/* and end up as far apart as stock's. */
#define KILL_INTERVAL_CAP_MS 32000

/* The first kills go by process, which is cheaper for thousands that die. */
#define CHEAP_KILLS 3

/* Without cgroup.events the wait polls, from 1 ms apart up to this. */
#define WAIT_POLL_CAP_MS 16

/* The wait then sleeps on a pidfd, which shows no move to another cgroup. */
#define WAIT_PIDFD_MS 1000

/* A cgroup is busy until its last task has left the CPU: 127 ms in all. */
#define REMOVE_RETRIES 7

/* A write to a freezer can fail for want of memory, or meet another's. */
#define FREEZER_TRIES 3

/* Slurm's timer starts before slurmstepd notes its kill, by up to this. */
#define TIMER_EARLY_MS 1000

/* Slurm makes or removes a step's cgroups in less, with no slurmstepd there. */
#define SETTLE_MS 2000

/* A launch waits this long for a clean-up of its job, which takes far less. */
#define LAUNCH_LOCK_WAIT_MS 5000

/* A step that is above its memory.high, and mostly stalled, is throttled. */
#define THROTTLE_STALL_PERCENT 50

/* A throttled thread is looked for among so many: looking takes memory. */
#define THROTTLE_THREADS_MAX 256

/*
 * A process that outlives SIGKILL by this long counts as stuck. A healthy step
 * is empty much sooner, so the janitor does not look for survivors before this.
 */
#define SLOW_EXIT_MS 2000

#endif
