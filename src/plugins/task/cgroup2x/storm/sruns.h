/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How a batch script's monitor learns of OOM kills in the steps that the script
 * starts with srun. Each of those has a slurmstepd of its own.
 *
 * The script's monitor listens on a pipe, and a note on its cgroup says where
 * to find that in /proc. A step writes its id there at its first OOM kill. So
 * nothing wakes the monitor before there is a kill, and only root can wake it.
 */
#ifndef CGROUP2X_TASK_STORM_SRUNS_H
#define CGROUP2X_TASK_STORM_SRUNS_H

#include "plugins/task/cgroup2x/step.h"

struct sruns {
	int fds[2]; /* the first is readable when a step has had a kill */
	uint64_t
		next_id; /* of the steps that sruns_next_begun() has not seen */
};

/* Only a batch or an interactive step listens, and only if is_wanted. */
void sruns_open(struct sruns *sruns, const struct step *step, bool is_wanted);
void sruns_close(struct sruns *sruns);

/* In the step that has had the kill. */
void sruns_announce_kill(const struct step *step);

/* These give one step's id at each call, and false when there is no more. */
bool sruns_next_killed(const struct sruns *sruns, uint32_t *step_id);
bool sruns_next_begun(struct sruns *sruns, const struct step *step,
		      uint32_t *step_id);

#endif
