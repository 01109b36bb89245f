/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Processes and cgroups as files in the scratch folder, and the calls that the
 * janitor makes on them. No signal reaches the real kernel.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

#include "common/proc/proc.h"
#include "common/util/file.h"
#include "unit/support/scratch.h"
#include "unit/support/wrapper.h"
#include "world.h"

/* Beyond any kernel's pid_max. */
#define FIRST_PID 5000000

/* By descriptor: the process whose exit it stands for, or NULL. */
static const struct process *watched[ROLES * STEPS_MAX];

static struct process *find_process(pid_t pid)
{
	size_t index = (size_t)(pid - FIRST_PID);
	struct process *process;

	if (index / ROLES >= world.step_count)
		return NULL;
	process = &world.steps[index / ROLES].processes[index % ROLES];
	return process->is_alive ? process : NULL;
}

static struct text dir_of(const struct step *step, const char *below)
{
	struct text dir = { 0 };

	text_add(&dir, "cgroup%s%s", step->path, below);
	return dir;
}

/* A process that outlives a fatal signal is stuck in its exit. */
static bool is_hidden(const struct process *process)
{
	return world.history->hides_exits && process->is_killed;
}

/* An earlier run's processes are in the same cgroup as a later one's. */
static struct text list_members(const struct step *step, bool stepds,
				bool hidden_too)
{
	struct text pids = { 0 };

	FOR_EACH_STEP (other)
		for (enum process_role role = 0; role < ROLES; role++)
			if (other->processes[role].is_alive &&
			    (role == STEPD) == stepds &&
			    (hidden_too ||
			     !is_hidden(&other->processes[role])) &&
			    !strcmp(other->path, step->path))
				text_add(&pids, "%d\n",
					 other->processes[role].pid);
	return pids;
}

static void write_members(const struct step *step, bool stepds)
{
	struct text list = list_members(step, stepds, false);
	struct text dir = dir_of(step, stepds ? "/slurm" : "/user");

	put_live(dir.str, "cgroup.procs", "%s", list.str);
	put_live(dir.str, "cgroup.threads", "%s", list.str);
	put_live(dir.str, "cgroup.events", "populated %d\n",
		 list_members(step, stepds, true).length != 0);
}

bool cgroup_exists(const struct step *step)
{
	return access(dir_of(step, "").str, F_OK) == 0;
}

void cgroup_make(const struct step *step)
{
	put(dir_of(step, "/user/cgroup.freeze").str, "0");
	write_members(step, false);
	write_members(step, true);
}

bool cgroup_is_empty(const struct step *step)
{
	return !list_members(step, false, true).length;
}

void cgroup_remove(const struct step *step)
{
	struct text dir = dir_of(step, "");

	if (!cgroup_is_empty(step) || list_members(step, true, true).length)
		return;
	remove_all(dir.str);
	path_cut_last(dir.str);
	rmdir(dir.str);
}

static struct text proc_dir(const struct process *process)
{
	struct text dir = { 0 };

	text_add(&dir, "cgroup/proc/%d", process->pid);
	return dir;
}

void process_update(const struct process *process)
{
	const struct step *step = process->step;
	const bool is_stepd = process == &step->processes[STEPD];
	const bool is_held =
		world.now_ms < (is_stepd ? step->stopped_until_ms :
					   process->unkillable_until_ms);

	if (process->is_alive)
		put_live(proc_dir(process).str, "status",
			 "Name:\t%s\nState:\t%c\nTgid:\t%d\nPid:\t%d\n"
			 "PPid:\t%d\nUid:\t%d\nVmSize:\t4 kB\nThreads:\t1\n"
			 "ShdPnd:\t%" PRIx64 "\n",
			 is_stepd ? "stepd-debug" : "worker",
			 is_held ? 'D' : 'S', process->pid, process->pid,
			 !is_stepd && process[-1].is_alive ? process[-1].pid :
							     1,
			 is_stepd ? 0 : 1000,
			 process->is_killed ? SIGNAL_BIT(SIGKILL) : 0);
}

void process_start(struct step *step, enum process_role role)
{
	struct process *process = &step->processes[role];
	struct text thread = { 0 };
	struct text dir;

	process->step = step;
	process->pid =
		FIRST_PID + (pid_t)(step - world.steps) * ROLES + (pid_t)role;
	process->is_alive = true;
	dir = proc_dir(process);
	process_update(process);
	put_live(dir.str, "cgroup", "0::%s\n", step->path);
	write_members(step, role == STEPD);
	if (role == STEPD)
		put_live(
			dir.str, "stat",
			"%d (x) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 %d 0\n",
			process->pid, process->pid);
	text_add(&thread, "%s/task/%d/status", dir.str, process->pid);
	put(thread.str, "");
}

void process_exit(struct process *process)
{
	struct step *step = process->step;

	if (!process->is_alive)
		return;
	process->is_alive = false;
	remove_all(proc_dir(process).str);
	write_members(step, process == &step->processes[STEPD]);
	if (process != &step->processes[CHILD] && process[1].is_alive)
		process_update(process + 1);
	for (size_t fd = 0; fd < COUNT_OF(watched); fd++)
		if (watched[fd] == process)
			eventfd_write((int)fd, 1);
	is_due(world.now_ms + 1);
}

void process_signal(struct process *process, int signal)
{
	struct step *step = process->step;

	if (!process->is_alive || signal == SIGCONT)
		return;
	/*
	 * Only a SIGTERM about the time of its job's end warns a step of that.
	 */
	if (signal == SIGTERM &&
	    (!step->run->ended_ms ||
	     step->term_ms + MAX(world.history->timeouts.kill_wait_ms, 5000) <
		     step->run->ended_ms))
		step->term_ms = world.now_ms;
	if (signal == SIGTERM && (step->traits & TRAPS_SIGTERM))
		return;
	process->is_killed = true;
	if (is_due(process->unkillable_until_ms))
		process_exit(process);
	else
		process_update(process);
	if (process->is_alive && is_hidden(process))
		write_members(step, false);
}

void kernel_act(void)
{
	FOR_EACH_STEP (step)
		for (enum process_role role = TASK; role < ROLES; role++) {
			struct process *process = &step->processes[role];

			if (process->is_alive && process->is_killed &&
			    is_due(process->unkillable_until_ms))
				process_exit(process);
		}
}

void kernel_boot(void)
{
	put("cgroup" SCOPE "/system/cgroup.procs", "");
	proc_set_root("cgroup/proc");
}

void kernel_halt(void)
{
	FOR_EACH_STEP (step)
		for (enum process_role role = 0; role < ROLES; role++)
			step->processes[role].is_alive = false;
	remove_all("cgroup");
}

WRAPPER(int, clock_gettime, (clockid_t clock, struct timespec *now))
{
	int64_t time_ms = world.now_ms +
			  (clock == CLOCK_REALTIME ? world.node_clock_ms : 0);

	*now = (struct timespec){ time_ms / SECOND_MS,
				  time_ms % SECOND_MS * 1000000 };
	return 0;
}

WRAPPER(uint32_t, clock_noise, (void))
{
	return (uint32_t)pick(0, INT32_MAX);
}

/* Of the spool's files, only the janitor's own are opened with O_CREAT. */
WRAPPER(int, openat, (int fd, const char *name, int flags, ...))
{
	host_maybe_preempt();
	if ((flags & O_CREAT) && world.now_ms < world.until.spool_broken_ms) {
		errno = EROFS;
		return -1;
	}
	return __real_openat(fd, name, flags, 0600);
}

int __real_unlinkat(int fd, const char *name, int flags);

static bool is_populated(int cgroup_fd)
{
	scoped_close int fd =
		__real_openat(cgroup_fd, "cgroup.events", O_RDONLY | O_CLOEXEC);
	char content[sizeof("populated 1")] = "";

	return fd >= 0 && read(fd, content, sizeof(content) - 1) > 0 &&
	       !strcmp(content, "populated 1");
}

/* A cgroup goes with its files, once it has no child and lists no process. */
static int remove_cgroup(int parent_fd, const char *name)
{
	static const char *const files[] = { "cgroup.procs", "cgroup.threads",
					     "cgroup.freeze", "cgroup.events" };
	scoped_close int fd =
		__real_openat(parent_fd, name, O_PATH | O_CLOEXEC);
	scoped_close int procs =
		__real_openat(fd, files[0], O_RDONLY | O_CLOEXEC);
	char pids[2] = "\n";

	if (procs >= 0 && read(procs, pids, 1) < 0)
		abort();
	if (*pids == '\n' && is_populated(fd))
		violate("the janitor removed a cgroup that has a process");
	for (size_t i = 0; *pids == '\n' && i < COUNT_OF(files); i++)
		__real_unlinkat(fd, files[i], 0);
	if (__real_unlinkat(parent_fd, name, AT_REMOVEDIR) == 0)
		return 0;
	errno = errno == ENOTEMPTY ? EBUSY : errno;
	return -1;
}

WRAPPER(int, unlinkat, (int fd, const char *name, int flags))
{
	return flags ? remove_cgroup(fd, name) : __real_unlinkat(fd, name, 0);
}

WRAPPER(int, rmdir, (const char *path))
{
	return remove_cgroup(AT_FDCWD, path);
}

/*
 * The path of the step whose "user" cgroup is open as user_fd. It is empty if
 * user_fd is negative, or if the cgroup has been removed. The name of a removed
 * one ends in "(deleted)".
 */
static struct text step_path_of(int user_fd)
{
	struct text link = { 0 };
	struct text path = { 0 };
	char target[PATH_MAX] = "";
	char *scope;

	text_add(&link, "/proc/self/fd/%d", user_fd);
	if (readlink(link.str, target, sizeof(target) - 1) < 0)
		return path;
	scope = strstr(target, SCOPE);
	if (!scope || strcmp(strrchr(scope, '/'), "/user") != 0)
		return path;
	path_cut_last(scope);
	text_add(&path, "%s", scope);
	return path;
}

static void signal_for_janitor(struct process *process, int signal)
{
	check_signal(process, signal);
	process_signal(process, signal);
}

WRAPPER(int, file_write, (int dir_fd, const char *name, const char *value))
{
	struct text path;

	if (strcmp(name, "cgroup.kill") != 0)
		return __real_file_write(dir_fd, name, value);
	path = step_path_of(dir_fd);
	FOR_EACH_STEP (step) {
		if (strcmp(step->path, path.str) != 0)
			continue;
		if (!step->sigkill_ms)
			step->sigkill_ms = world.now_ms;
		step->janitor_kill_ms = world.now_ms;
		step->janitor_kills++;
		for (enum process_role role = TASK; role < ROLES; role++)
			if (step->processes[role].is_alive)
				signal_for_janitor(&step->processes[role],
						   SIGKILL);
	}
	return 0;
}

WRAPPER(int, pidfd_signal, (int proc_fd, pid_t tgid, int signal))
{
	struct process *process = find_process(tgid);

	(void)proc_fd;
	if (process)
		signal_for_janitor(process, signal);
	return process ? 0 : -ESRCH;
}

WRAPPER(int, pidfd_watch, (pid_t pid))
{
	struct process *process = find_process(pid);
	int fd;

	if (!process)
		return -ESRCH;
	fd = eventfd(0, EFD_CLOEXEC);
	if ((size_t)fd >= COUNT_OF(watched))
		abort();
	watched[fd] = process;
	return fd;
}

WRAPPER(int, close, (int fd))
{
	if ((size_t)fd < COUNT_OF(watched))
		watched[fd] = NULL;
	return __real_close(fd);
}
