/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A step's cgroup as one handle, on cgroup v1 or v2. The directories are:
 *
 *   v2  <scope>/<job>/step_X/slurm         slurmstepd and its helpers
 *       <scope>/<job>/step_X/user/task_*   the tasks
 *       <scope>/<job>/step_X/epilog        a user's task epilog
 *   v1  <controller>/slurm/uid_U/job_N/step_X, once for each controller
 *
 * We make "epilog", and Slurm makes the others. In this folder, "the tasks"
 * includes every process that descends from a task. A "helper" is a process
 * that slurmstepd starts and that is neither a task nor a task epilog, such as
 * a SPANK plugin's daemon. On v1, slurmstepd and its helpers are in the job's
 * freezer cgroup, and not in the step's.
 *
 * Whoever opens a handle may then set stepd and local_events. After that the
 * handle does not change, so threads may share it. A handle is safe to use
 * after its cgroup has been removed.
 */
#ifndef CGROUP2X_CGROUP_STEPCG_H
#define CGROUP2X_CGROUP_STEPCG_H

#include "common/cgroup/layout.h"
#include "common/util/pidlist.h"

#define EPILOG_DIR "epilog"

/*
 * Which processes of a step a list, a signal or a wait is about. The process in
 * stepcg.stepd is always left out. On v1 a step has only tasks, so the first
 * three values mean the same, and the last two mean no process.
 */
enum stepcg_reach {
	REACH_JOB, /* the tasks and the task epilog */
	REACH_HELPERS_TOO, /* the tasks, the task epilog and the helpers */
	REACH_TASKS, /* only the tasks */
	REACH_BESIDE_TASKS, /* the task epilog and the helpers */
	REACH_HELPERS_ONLY, /* only the helpers */
};

struct stepcg {
	enum hierarchy hierarchy;
	const struct backend *backend;
	char *mount; /* where cgroups are mounted, such as /sys/fs/cgroup */
	char *proc_path; /* the path of step_X, as /proc/PID/cgroup gives it */
	const char *path; /* the same path from the mount point; in proc_path */
	const char *controller; /* the v1 tree that step_fd is in; "" on v2 */
	/*
	 * The step's slurmstepd, which lists and signals leave out. While this
	 * is 0, a slurmstepd in the step is taken for a helper, and can be
	 * killed as one.
	 */
	pid_t stepd;
	/* True if a cgroup's count of OOM kills leaves out its children's. */
	bool local_events;
	/* Open directories. One that did not exist is negative. */
	int step_fd; /* step_X */
	int user_fd; /* the tasks: step_X/user on v2, and step_X on v1 */
	int memory_fd; /* the cgroup that has the step's memory limit */
	int job_memory_fd; /* the cgroup that has the job's memory limit */
};

/*
 * Open the step at path, which starts at the mount point. Returns -ENOENT if
 * there is no such step. This leaves stepd 0: set it before sending any signal
 * that reaches helpers.
 */
int stepcg_open(struct stepcg **cg, const struct layout *layout,
		const char *path);

/*
 * Open the step of the calling slurmstepd, and set stepd. Slurm must already
 * have moved slurmstepd into its cgroup. step is "0", "batch" and so on.
 */
int stepcg_open_own(struct stepcg **cg, const struct layout *layout,
		    const char *step);

/* Close and free a handle. Accepts NULL. */
void stepcg_close(struct stepcg *cg);

#define scoped_stepcg __attribute__((cleanup(stepcg_release)))
void stepcg_release(struct stepcg **cg);

/*
 * Open the step's directory in one controller's tree, and return the
 * descriptor. controller is "" on v2. suffix is added to the path: "/.." gives
 * the job's directory.
 */
int stepcg_open_dir(const struct stepcg *cg, const char *controller,
		    const char *suffix);

/*
 * Add the ids of the processes, or of the threads, to list, and sort it. After
 * an error, the list still has the ids that could be read. An empty list does
 * not prove that the step is empty: see empty.h.
 */
int stepcg_processes(const struct stepcg *cg, enum stepcg_reach reach,
		     struct pidlist *list);
int stepcg_threads(const struct stepcg *cg, enum stepcg_reach reach,
		   struct pidlist *list);

/*
 * Whether a process or thread is in the step. proc_fd is its /proc directory. A
 * process whose main thread has exited is in the step if any of its other
 * threads is. Returns 1, 0 or a negative errno.
 */
int stepcg_holds(const struct stepcg *cg, int proc_fd);

/*
 * Like stepcg_holds(), but for that one thread alone. This reads only its
 * "cgroup" file, unless the cgroup's path is too long for the kernel to show.
 */
int stepcg_holds_thread(const struct stepcg *cg, int proc_fd);

#endif
