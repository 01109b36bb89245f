/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_PROCTRACK_THRESHOLDS_H
#define CGROUP2X_PROCTRACK_THRESHOLDS_H

/* What the wait's last kill has hit gets this long to finish dying. */
#define WAIT_LAST_LOOK_MS 100

/* The wait outlasts Slurm's timer, which fires up to a second late. */
#define WAIT_OUTLAST_MS 2000

/* --wait-for-children, for a task that gives no descriptor to sleep on. */
#define CHILDREN_POLL_MS 100

#endif
