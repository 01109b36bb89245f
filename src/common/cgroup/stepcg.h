/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A step's cgroup as one handle. Slurm lays it out like this:
 *
 *   v2  <scope>/<job>/step_X/slurm         slurmstepd and its helpers
 *       <scope>/<job>/step_X/user/task_*   the job's processes
 *       <scope>/<job>/step_X/epilog        ours, for a user's task epilog
 *   v1  <controller>/slurm/uid_U/job_N/step_X, once for each controller
 *
 * A handle does not change after it is opened, so threads may share it, and it
 * stays harmless to use after its cgroup has been removed.
 */
#ifndef CGROUP2X_CGROUP_STEPCG_H
#define CGROUP2X_CGROUP_STEPCG_H

#include "common/cgroup/layout.h"
#include "common/util/pidlist.h"

#define EPILOG_DIR "epilog"

/* Whose processes are meant. slurmstepd itself is never among them. */
enum stepcg_reach {
	REACH_JOB,
	REACH_HELPERS_TOO, /* what slurmstepd forks beside the job */
	/* The two parts of that. On v1 the second is empty. */
	REACH_TASKS,
	REACH_BESIDE_TASKS,
	REACH_HELPERS_ONLY, /* for lists; on v1 there are none */
};

struct stepcg {
	enum hierarchy hierarchy;
	const struct backend *backend;
	char *mount;
	char *proc_path; /* of step_X, as /proc/PID/cgroup gives it */
	const char *path; /* its end, from the mount point on */
	const char *controller; /* whose tree step_fd is in; "" on v2 */
	pid_t stepd; /* to leave out of lists and kills, or 0 */
	bool local_events; /* OOM kills do not add up towards the root */
	/* Directories. One that is not there is negative. */
	int step_fd;
	int user_fd; /* what is frozen on suspend, and killed */
	int memory_fd; /* where the step's memory limit is */
	int job_memory_fd;
};

int stepcg_open(struct stepcg **cg, const struct layout *layout,
		const char *path);

/* In slurmstepd, once Slurm has placed it. step is "0", "batch" and so on. */
int stepcg_open_own(struct stepcg **cg, const struct layout *layout,
		    const char *step);

/* Accepts NULL. */
void stepcg_close(struct stepcg *cg);

#define scoped_stepcg __attribute__((cleanup(stepcg_release)))
void stepcg_release(struct stepcg **cg);

/* Open the directory of the step, plus suffix, in one controller's tree. */
int stepcg_open_dir(const struct stepcg *cg, const char *controller,
		    const char *suffix);

/* These fill a sorted list, with what could be read even if they fail. */
int stepcg_processes(const struct stepcg *cg, enum stepcg_reach reach,
		     struct pidlist *list);
int stepcg_threads(const struct stepcg *cg, enum stepcg_reach reach,
		   struct pidlist *list);

/* 1 if the process or thread with this /proc directory is in the step. */
int stepcg_holds(const struct stepcg *cg, int proc_fd);

/* The same of just that thread. As a rule only its "cgroup" file is read. */
int stepcg_holds_thread(const struct stepcg *cg, int proc_fd);

#endif
