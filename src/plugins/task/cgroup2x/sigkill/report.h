/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explaining a task that died of a SIGKILL which was not Slurm's or ours. */
#ifndef CGROUP2X_TASK_SIGKILL_REPORT_H
#define CGROUP2X_TASK_SIGKILL_REPORT_H

#include "plugins/task/cgroup2x/step.h"

struct task_exit {
	pid_t pid;
	uint32_t rank;
	uint32_t cgroup_id;
	bool by_sigkill;
	bool by_slurm;
};

void sigkill_report_init(struct step *step);

/* A limit cannot be read from a task that is dead. */
void sigkill_report_note_limits(struct step *step, pid_t task);

/* For every task, as it is reaped. */
void sigkill_report_task(struct step *step, const struct task_exit *task);

#endif
