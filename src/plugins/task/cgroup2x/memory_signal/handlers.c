/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes of a step that can take a signal without harm. */
#include "plugins/task/cgroup2x/memory_signal/handlers.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

#include "common/proc/proc.h"

#define HANDLERS_NAMED 3

/* These pass a signal on, or give it a meaning of their own. */
static bool is_launcher(const struct proc_status *status)
{
	static const char *const names[] = {
		"srun",
		"mpirun",
		"mpiexec",
		"mpiexec.hydra",
		"hydra_pmi_proxy",
		"mpirun.openmpi",
		"mpiexec.openmpi",
		"mpirun.mpich",
		"mpiexec.mpich",
		"orterun",
		"orted",
		"prterun",
		"prte",
		"prted",
		"torchrun",
		"pt_elastic",
		"xargs",
		"parallel",
		"make",
		"gmake",
		"timeout",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(status->name, names[i]))
			return true;
	return false;
}

bool has_launcher(const struct stepcg *cg, pid_t parent)
{
	scoped_pidlist struct pidlist list = { 0 };
	struct proc_status status;

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++)
		if (proc_status_read(list.pids[i], &status) == 0 &&
		    (!parent || status.parent == parent) &&
		    is_launcher(&status))
			return true;
	return false;
}

/*
 * bash, when it is interactive or has an EXIT trap, catches every fatal signal,
 * only to die of it.
 */
static bool handles(const struct stepcg *cg, int proc_fd, int number,
		    struct proc_status *status)
{
	char program[PATH_MAX] = "";

	if (number <= 0 || proc_status_at(proc_fd, status) < 0 ||
	    !(status->caught & SIGNAL_BIT(number)) || is_launcher(status) ||
	    stepcg_holds(cg, proc_fd) <= 0)
		return false;
	return !(status->caught & SIGNAL_BIT(SIGVTALRM)) ||
	       readlinkat(proc_fd, "exe", program, sizeof(program) - 1) < 0 ||
	       !text_starts(strrchr(program, '/'), "/bash");
}

void handlers_name(const struct stepcg *cg, int number, struct text *names)
{
	scoped_pidlist struct pidlist list = { 0 };
	size_t count = 0;

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++) {
		scoped_close int proc_fd = proc_open(list.pids[i]);
		struct proc_status status;

		if (handles(cg, proc_fd, number, &status) &&
		    count++ < HANDLERS_NAMED)
			text_add(names, "%s%s (pid %d)", count > 1 ? ", " : "",
				 status.name, status.tgid);
	}
	if (count > HANDLERS_NAMED)
		text_add(names, " and %zu more", count - HANDLERS_NAMED);
}

void handlers_signal(const struct stepcg *cg, int number)
{
	scoped_pidlist struct pidlist list = { 0 };

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++) {
		scoped_close int proc_fd = proc_open(list.pids[i]);
		struct proc_status status;

		if (handles(cg, proc_fd, number, &status))
			pidfd_signal(proc_fd, status.tgid, number);
	}
}
