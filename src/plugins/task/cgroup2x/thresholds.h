/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers for ending a step from the task plugin, and for the calls
 * that a step makes to the controller.
 */
#ifndef CGROUP2X_TASK_THRESHOLDS_H
#define CGROUP2X_TASK_THRESHOLDS_H

/*
 * The SIGKILL that follows step_terminate() is repeated this often. It spares a
 * process that is dumping core, so one kill may not end the step.
 */
#define KILL_REPEAT_MS 10000

/*
 * As a rule, a signal that goes through the controller reaches every node of a
 * step in less than this. A node's own SIGKILL waits that much longer for
 * Slurm's.
 */
#define SPREAD_MS 5000

/*
 * A step's second node waits this long before it calls the controller. That
 * gives the first node, which does not wait, the time to make its call.
 */
#define CALL_DELAY_FIRST_MS 400

/*
 * The later nodes take their turns at even intervals, up to this delay. It has
 * to leave time for two calls within COMMENT_WAIT_MS.
 */
#define CALL_DELAY_LAST_MS 1200

#endif
