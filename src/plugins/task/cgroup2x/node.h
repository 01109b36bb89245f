/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The task plugin's part in slurmd. */
#ifndef CGROUP2X_TASK_NODE_H
#define CGROUP2X_TASK_NODE_H

/* Fails only if the settings are bad. */
int node_start(void);

void node_stop(void);

#endif
