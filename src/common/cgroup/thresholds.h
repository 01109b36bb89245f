/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers for killing a step, waiting for it and removing it, and for
 * telling that it is throttled.
 */
#ifndef CGROUP2X_CGROUP_THRESHOLDS_H
#define CGROUP2X_CGROUP_THRESHOLDS_H

/*
 * The least time between SIGTERM and SIGKILL. slurmd allows a job this long
 * even if KillWait is less.
 */
#define KILL_WAIT_MIN_MS 5000

/*
 * The interval between the first SIGKILL and the second. Most processes have
 * exited by then. Each later interval is twice the one before.
 */
#define KILL_FIRST_INTERVAL_MS 125

/*
 * The longest interval between repeated kills. The stock plugin has the same.
 */
#define KILL_INTERVAL_CAP_MS 32000

/*
 * How many kills go by process before later ones use KILL_BY_THREAD. Going by
 * process is cheaper while thousands of processes are dying.
 */
#define CHEAP_KILLS 3

/*
 * The longest interval at which a wait polls, when cgroup.events cannot wake
 * it. The interval starts at 1 ms and doubles. Once it has reached this, the
 * wait sleeps on a pidfd if it can.
 */
#define WAIT_POLL_CAP_MS 16

/*
 * The longest sleep on a pidfd. A pidfd does not show that its process has
 * moved to another cgroup, so the wait must look again from time to time.
 */
#define WAIT_PIDFD_MS 1000

/*
 * How often the removal of a busy cgroup is repeated. A cgroup stays busy until
 * its last dead process has left the CPU. The pauses start at 1 ms and double,
 * which makes 127 ms in all.
 */
#define REMOVE_RETRIES 7

/*
 * How often a thaw, or the release of held threads, is tried. One try can fail,
 * for example for lack of memory, and would leave processes frozen.
 */
#define FREEZER_TRIES 3

/*
 * Slurm's kill timer starts before slurmstepd writes the step's kill note, by
 * up to this long. It can fire that much sooner than the note suggests.
 */
#define TIMER_EARLY_MS 1000

/*
 * How long a step's cgroups may normally exist with no slurmstepd in them. That
 * happens while Slurm makes or removes them, which takes less than this.
 */
#define SETTLE_MS 2000

/*
 * The longest that a launch waits for the janitor to finish a clean-up of the
 * same job. A clean-up takes far less.
 */
#define LAUNCH_LOCK_WAIT_MS 5000

/*
 * A step above its memory.high counts as throttled if it is stalled on memory
 * for at least this share of the time, and nothing is left to reclaim.
 */
#define THROTTLE_STALL_PERCENT 50

/*
 * The most threads whose wchan is read in search of a throttled one. Each read
 * takes memory, of which the job is already short.
 */
#define THROTTLE_THREADS_MAX 256

/*
 * A process that outlives SIGKILL by this long counts as stuck. A healthy step
 * is empty much sooner, so the janitor does not look for survivors before this.
 */
#define SLOW_EXIT_MS 2000

#endif
