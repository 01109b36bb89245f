/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signal that a job asks for before its memory runs out. */
#ifndef CGROUP2X_TASK_MONITOR_EARLY_WARNING_H
#define CGROUP2X_TASK_MONITOR_EARLY_WARNING_H

#include "plugins/task/cgroup2x/step.h"

/* Start from {0}. */
struct early_warning {
	bool is_over;
	bool saw_job_below;
	int64_t next_ms;
	int64_t passed_ms; /* when the threshold was first seen passed */
};

/* Look, if it is time, and signal if that is due. */
void early_warning_check(struct early_warning *warning, struct step *step);

/* NEVER_MS if the job has not asked, or has had its signal. */
int64_t early_warning_next_ms(const struct early_warning *warning,
			      const struct step *step);

#endif
