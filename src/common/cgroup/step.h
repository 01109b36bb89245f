/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A step's cgroup as one handle. Slurm lays it out like this:
 *
 *   v2  <scope>/<job>/step_X/slurm         slurmstepd and its helpers
 *       <scope>/<job>/step_X/user/task_*   the job's processes
 *   v1  <controller>/slurm/uid_U/job_N/step_X, once for each controller
 *
 * A handle does not change after it is opened, so threads may share it, and it
 * stays harmless to use after its cgroup has been removed.
 */
#ifndef CGROUP2X_CGROUP_STEP_H
#define CGROUP2X_CGROUP_STEP_H

#include "common/util/pidlist.h"

enum hierarchy {
	HIERARCHY_V1 = 1,
	HIERARCHY_V2 = 2,
};

/* Whose processes are meant. slurmstepd itself is never among them. */
enum stepcg_reach {
	REACH_JOB,
	REACH_HELPERS_TOO, /* task epilogs and whatever they left */
};

struct stepcg {
	enum hierarchy hierarchy;
	const struct backend *backend;
	char *mount;
	char *path; /* of step_X, as /proc/PID/cgroup gives it */
	const char *controller; /* whose tree step_fd is in; "" on v2 */
	pid_t stepd; /* 0 if the handle is not slurmstepd's own */
	bool local_events; /* see memory_probe() */
	/* Directories. One that is not there is negative. */
	int step_fd;
	int user_fd; /* what is frozen on suspend, and killed */
	int memory_fd; /* where the step's memory limit is */
	int job_memory_fd;
};

/* Which hierarchy is mounted at mount, going by its file system type. */
enum hierarchy hierarchy_at(const char *mount);

int stepcg_open(struct stepcg **cg, enum hierarchy hierarchy, const char *mount,
		const char *path);

/* In slurmstepd, once Slurm has placed it. step is "0", "batch" and so on. */
int stepcg_open_own(struct stepcg **cg, const char *mount, const char *step);

/* Accepts NULL. */
void stepcg_close(struct stepcg *cg);

#define scoped_stepcg __attribute__((cleanup(stepcg_release)))
void stepcg_release(struct stepcg **cg);

/* These fill a settled list, with what could be read even if they fail. */
int stepcg_processes(const struct stepcg *cg, enum stepcg_reach reach,
		     struct pidlist *list);
int stepcg_threads(const struct stepcg *cg, enum stepcg_reach reach,
		   struct pidlist *list);

/* A slurmstepd that sits where this step's would, or 0. */
pid_t stepcg_find_stepd(const struct stepcg *cg);

/* 1 if the process or thread with this /proc directory is in the step. */
int stepcg_holds(const struct stepcg *cg, int proc_fd);

/* The same of just that thread, for which only its "cgroup" file is read. */
int stepcg_holds_thread(const struct stepcg *cg, int proc_fd);

/* The freezer of "scontrol suspend". */
int stepcg_suspend(const struct stepcg *cg, bool suspend);
bool stepcg_is_suspended(const struct stepcg *cg);

/* The freezers of the task_* cgroups. -EOPNOTSUPP where there are none. */
int stepcg_pause(const struct stepcg *cg, bool pause);
bool stepcg_can_pause(const struct stepcg *cg);
bool stepcg_is_paused(const struct stepcg *cg);

#endif
