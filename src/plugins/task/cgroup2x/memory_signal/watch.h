/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signal that a job asks for before its memory runs out. */
#ifndef CGROUP2X_TASK_MEMORY_SIGNAL_WATCH_H
#define CGROUP2X_TASK_MEMORY_SIGNAL_WATCH_H

#include "plugins/task/cgroup2x/step.h"

/* Start from {0}. */
struct memory_watch {
	bool is_done;
	bool saw_job_below;
	int64_t next_ms;
	int64_t passed_ms; /* when the threshold was first seen passed */
};

/* Look, if it is time, and signal if that is due. */
void memory_watch_check(struct memory_watch *watch, struct step *step);

/* NEVER_MS if the job has not asked, or has had its signal. */
int64_t memory_watch_next_ms(const struct memory_watch *watch,
			     const struct step *step);

#endif
