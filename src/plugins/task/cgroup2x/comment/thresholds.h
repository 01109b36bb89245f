/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_TASK_COMMENT_THRESHOLDS_H
#define CGROUP2X_TASK_COMMENT_THRESHOLDS_H

/* From an incident: a node's turn, and two calls to the controller. */
#define COMMENT_WAIT_MS 2000

#endif
