/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * srun --wait-for-children. A task's first process is left a zombie until the
 * whole task has ended. Its pid therefore cannot be reused, and its exit status
 * need not be stored anywhere.
 */
#include "plugins/proctrack/cgroup2x/children.h"

#if SLURM_HAS_WAIT_FOR_CHILDREN

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include "common/proc/proc.h"
#include "common/slurm/compat.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "plugins/proctrack/cgroup2x/thresholds.h"

/*
 * Whether a task has ended: its first process has exited, and its cgroup is
 * empty or gone. A first process that fails can end the task by itself: see
 * compat_bad_exit_ends_task().
 *
 * If the task has not ended, *wanted is set to a descriptor that fires when
 * that may have changed. The caller sets wanted->fd to a negative value
 * beforehand, and it stays negative if there is no such descriptor. The caller
 * closes the descriptor whatever the result.
 */
static bool has_ended(const struct stepcg *cg, const stepd_step_rec_t *step,
		      uint32_t node_tid, struct pollfd *wanted)
{
	pid_t pid = step->task[node_tid]->pid;
	scoped_free char *events = NULL;
	struct text file = { 0 };
	siginfo_t exit = { 0 };

	if (waitid(P_PID, (id_t)pid, &exit, WEXITED | WNOHANG | WNOWAIT) < 0)
		return errno == ECHILD;
	if (!exit.si_pid) {
		*wanted = (struct pollfd){ .fd = pidfd_watch(pid),
					   .events = POLLIN };
		return false;
	}
	if (compat_bad_exit_ends_task(step) && exit.si_code == CLD_EXITED &&
	    exit.si_status)
		return true;
	text_add(&file, "task_%u/cgroup.events",
		 compat_task_cgroup_id(step, node_tid));
	*wanted = (struct pollfd){
		.fd = file_open(cg->user_fd, file.str, O_RDONLY),
		.events = POLLPRI,
	};
	if (wanted->fd < 0)
		return wanted->fd == -ENOENT;
	return file_reread(wanted->fd, &events) < 0 ||
	       !keyed_number(events, "populated");
}

/*
 * Set *ended to a task that has ended, if there is one. If there is none and
 * block is true, sleep until one may have ended; the caller then calls again.
 * Returns -ECHILD if all tasks have been reaped, and otherwise 0.
 */
static int find_ended_task(const struct stepcg *cg, stepd_step_rec_t *step,
			   stepd_step_task_info_t **ended, bool block)
{
	struct pollfd *wanted = xcalloc(step->node_tasks, sizeof(*wanted));
	int timeout_ms = -1;
	nfds_t count = 0;

	for (uint32_t i = 0; i < step->node_tasks && !*ended; i++) {
		if (step->task[i]->exited)
			continue;
		wanted[count].fd = -EBADF;
		if (has_ended(cg, step, i, &wanted[count]))
			*ended = step->task[i];
		if (wanted[count++].fd < 0)
			timeout_ms = CHILDREN_POLL_MS;
	}
	if (count && !*ended && block)
		poll(wanted, count, timeout_ms);
	for (nfds_t i = 0; i < count; i++)
		release_fd(&wanted[i].fd);
	xfree(wanted);
	return count ? 0 : -ECHILD;
}

int children_wait(const struct stepcg *cg, stepd_step_rec_t *step,
		  stepd_step_task_info_t **ended, bool block)
{
	stepd_step_task_info_t *task = NULL;
	int rc;

	do
		rc = find_ended_task(cg, step, &task, block);
	while (rc == 0 && !task && block);
	*ended = task;
	if (!task)
		return rc;
	wait4(task->pid, &task->estatus, WNOHANG, &task->rusage);
	return task->pid;
}

#endif
