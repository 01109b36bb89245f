/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers of proctrack/cgroup2x: the wait at the end of a step, and
 * srun --wait-for-children.
 */
#ifndef CGROUP2X_PROCTRACK_THRESHOLDS_H
#define CGROUP2X_PROCTRACK_THRESHOLDS_H

/*
 * After its last SIGKILL, the wait gives the step this long to empty before it
 * logs the survivors. A process that this kill has reached needs a moment to
 * finish dying.
 */
#define WAIT_LAST_LOOK_MS 100

/*
 * With survivors, the wait returns this long after UnkillableStepTimeout. It
 * has to outlast Slurm's kill timer, which fires up to a second late.
 */
#define WAIT_OUTLAST_MS 2000

/*
 * Under --wait-for-children, a task is checked this often if there is no
 * descriptor to sleep on, as on a kernel without pidfds. Its end is then
 * noticed at most this late.
 */
#define CHILDREN_POLL_MS 100

#endif
