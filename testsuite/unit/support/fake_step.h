/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 17.0 as ordinary files in the scratch folder, with a /proc to match. */
#ifndef CGROUP2X_UNIT_FAKE_STEP_H
#define CGROUP2X_UNIT_FAKE_STEP_H

#include <stdatomic.h>

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/oom/blame.h"

#define SCOPE_PATH "/system.slice/slurmstepd.scope"
#define STEP_PATH SCOPE_PATH "/job_17/step_0"
#define JOB_DIR "cgroup" SCOPE_PATH "/job_17"
#define STEP_DIR "cgroup" STEP_PATH
#define USER_DIR STEP_DIR "/user"
#define TASK_DIR USER_DIR "/task_0"
#define V1_STEP_DIR "cgroup/freezer" STEP_PATH

/* Beyond any kernel's pid_max, so no real process can be hit. */
#define FIRST_FAKE_PID 5000000

struct fake_process {
	pid_t leader; /* not 0: a thread whose leader is not in the step */
	pid_t parent;
	const char *cgroup; /* not NULL: listed in the step, yet really here */
	const char *command; /* its command line; "sh" if NULL */
	uint64_t caught; /* signals */
	uint64_t pending;
	uint64_t switches;
	bool helper;
	bool headless; /* its main thread has exited */
	bool stepd; /* a helper named slurmstepd */
	bool asleep; /* in state S, and not D */
	bool running; /* in state R */
	bool exiting; /* it has given up its memory */
	bool in_epilog; /* a helper, in the cgroup of the task epilog */
	bool dumping;
	bool waits; /* it is in a plain wait for any child */
	atomic_bool leaves_wait; /* just as it is frozen; that clears this */
	bool unlisted; /* stuck in its exit, on a kernel that hides that */
	bool stubborn; /* outlives SIGKILL */

	pid_t pid;
	int exit_fd; /* behind its pidfds */
	atomic_bool killed;
	atomic_bool gone;
	atomic_bool is_zombie;
	atomic_bool held;
	atomic_int signals;
	_Atomic int64_t signalled_ms;
};

/* An empty step. On v1 it has only a freezer. */
struct stepcg *fake_step_create(enum hierarchy hierarchy);
void fake_step_destroy(struct stepcg *cg);

/* From now on its processes have pidfds. */
void fake_pidfds(void);

/* Add a process with these traits. Signalling any other pid aborts. */
struct fake_process *fake_spawn(const struct fake_process *traits);

/* After a change to its traits. */
void fake_update(const struct fake_process *process);
void fake_exit(struct fake_process *process);

/* It leaves the cgroup, and stays in /proc until fake_exit(). */
void fake_become_zombie(struct fake_process *process, int wait_status);

/* The last process exits, and the next one gets its pid. */
void fake_forget_last(void);

/* Raise the counters. LEVEL_COUNT stands for the node. */
void fake_oom(enum oom_level level, uint64_t kills);

bool fake_is_suspended(void);

#endif
