/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How the monitor of a batch or interactive step learns of OOM kills in the
 * steps that it starts with srun. It needs them to slow a retry loop around
 * srun, but each of those steps has a slurmstepd and a monitor of its own.
 *
 * The script's monitor listens on a pipe, and a note on its cgroup says where
 * to find that pipe in /proc. Another step of the job on this node writes its
 * id to the pipe at the first OOM kill that it has brought on itself, if its
 * own OomStormAction slows loops. Nothing wakes the script's monitor before
 * there is a kill, and only root can wake it.
 */
#ifndef CGROUP2X_TASK_STORM_SRUNS_H
#define CGROUP2X_TASK_STORM_SRUNS_H

#include "plugins/task/cgroup2x/step.h"

struct sruns {
	/* The pipe. fds[0] is readable when another step has had a kill. */
	int fds[2];
	/* sruns_next_begun() has dealt with the steps below this id. */
	uint64_t next_id;
};

/*
 * Start and stop listening. Only a batch or an interactive step listens, and
 * only if is_wanted. In any other step the descriptors are negative, as they
 * are if the pipe cannot be made.
 */
void sruns_open(struct sruns *sruns, const struct step *step, bool is_wanted);
void sruns_close(struct sruns *sruns);

/*
 * Tell the job's listeners on this node that this step has had an OOM kill.
 * The caller decides which kill to announce. This does nothing unless the step
 * has a number, as those of srun do.
 */
void sruns_announce_kill(const struct step *step);

/* Get the id of the next step that has announced a kill. False if none has. */
bool sruns_next_announced(const struct sruns *sruns, uint32_t *step_id);

/*
 * Get the id of the next step that has begun on this node, going by the job's
 * cgroup directory. Each call returns a higher id than the last, so a step is
 * missed if its cgroup appears after a higher id has been returned. False if
 * there is none, or if this step does not listen.
 */
bool sruns_next_begun(struct sruns *sruns, const struct step *step,
		      uint32_t *step_id);

#endif
