/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * All that the task plugin adds to confinement: the process cap, the monitor,
 * and the account of each task's death. None of it can fail a job.
 */
#ifndef CGROUP2X_TASK_OVERSIGHT_H
#define CGROUP2X_TASK_OVERSIGHT_H

#include "common/slurm/stepd.h"
#include "common/util/errand.h"
#include "plugins/task/cgroup2x/death.h"
#include "plugins/task/cgroup2x/monitor/monitor.h"

/* Never freed: a monitor that is stuck may wake up at any time. */
struct oversight {
	struct site site;
	struct stepcg *cg;
	struct watch watch;
	struct monitor *monitor;
	struct coroner coroner;
	slurm_step_id_t step_id;
	struct errand *_Atomic termination; /* of the step on its other nodes */
	struct text warning; /* for the user, once there is a stderr */
	uint32_t tasks_ended;
	bool started;
	bool printed;
};

/* Before any task is forked. */
void oversight_prepare(struct oversight *oversight, stepd_step_rec_t *step);

/* After all have been forked, and before any runs. */
void oversight_admit_task(struct oversight *oversight, stepd_step_rec_t *step,
			  uint32_t node_tid);

/* True if the step is to be reported as out of memory. */
bool oversight_task_ended(struct oversight *oversight, stepd_step_rec_t *step,
			  const stepd_step_task_info_t *task);

void oversight_step_ended(struct oversight *oversight, stepd_step_rec_t *step);

#endif
