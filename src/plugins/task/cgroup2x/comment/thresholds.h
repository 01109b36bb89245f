/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of JobComment. */
#ifndef CGROUP2X_TASK_COMMENT_THRESHOLDS_H
#define CGROUP2X_TASK_COMMENT_THRESHOLDS_H

/*
 * The end of a step waits for its comment until this long after the comment was
 * offered. That covers a node's turn, which is CALL_DELAY_LAST_MS at most, and
 * two calls to the controller.
 */
#define COMMENT_WAIT_MS 2000

#endif
