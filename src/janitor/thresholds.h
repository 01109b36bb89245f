/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_JANITOR_THRESHOLDS_H
#define CGROUP2X_JANITOR_THRESHOLDS_H

/* How often the janitor looks where the kernel gives no wake-up. */
#define JANITOR_POLL_MS 10000

/* After this much work on steps, the janitor attends to its other timers first.
 */
#define JANITOR_SLICE_MS 100

/* For slurmd to say whether it has been reconfigured, before Slurm 23.11. */
#define JANITOR_REPLY_WAIT_MS 1000

/* Slurm's library and its configuration load in less, unless their disk hangs.
 */
#define LIBRARY_LOAD_MS 5000

/* A controller that restarts is back in about this. */
#define RETRY_FIRST_MS 1000

/* A question about a job, or a resume of a node that is down, is not. */
#define RETRY_CAP_MS 300000

#endif
