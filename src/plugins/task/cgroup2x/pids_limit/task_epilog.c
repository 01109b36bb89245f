/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a user's task epilog. */
#include "plugins/task/cgroup2x/pids_limit/task_epilog.h"

#include "common/util/async_call.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/pids_limit/cap.h"

/* This is global because fork handlers take no argument. */
static struct {
	const stepd_step_rec_t *step;
	int procs_fd;
	uint32_t runs; /* how many tasks had exited at the last fork */
} epilog;

static _Thread_local bool forking_epilog;

/*
 * Decide whether this fork is that of the epilog. Up to Slurm 26.05 at least,
 * no hook says so. But the epilog is the main thread's first fork after it has
 * reaped a task.
 */
static void before_fork(void)
{
	uint32_t exited = 0;

	forking_epilog = false;
	if (!thread_is_main())
		return;
	for (uint32_t i = 0; i < epilog.step->node_tasks; i++)
		if (epilog.step->task[i]->exited)
			exited++;
	forking_epilog = exited > epilog.runs;
	epilog.runs = exited;
}

static void in_child(void)
{
	if (forking_epilog)
		fd_write_all(epilog.procs_fd, "0", 1);
}

int task_epilog_cap(const stepd_step_rec_t *step, const struct stepcg *cg,
		    uint64_t cap)
{
	epilog.step = step;
	epilog.procs_fd = pids_cap_epilog(cg, cap);
	if (epilog.procs_fd < 0)
		return epilog.procs_fd;
	return -pthread_atfork(before_fork, NULL, in_child);
}
