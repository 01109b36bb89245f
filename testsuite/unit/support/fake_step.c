/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step as ordinary files. */
#include "fake_step.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include "calls.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/text.h"
#include "scratch.h"

#define PROCESSES_MAX 16
#define EVENTS "max 0\noom %" PRIu64 "\noom_kill %" PRIu64 "\n"

static struct fake_step {
	bool v1;
	atomic_size_t count; /* raised once a process is whole */
	struct fake_process processes[PROCESSES_MAX];
	uint64_t shortages[LEVEL_COUNT + 1];
	uint64_t kills;
} step;

/* Returns whether there is anybody in the cgroup. */
static bool list_in(const char *dir, bool helpers, bool in_epilog)
{
	struct text leaders = { 0 };
	struct text threads = { 0 };
	bool is_populated = false;

	for (size_t i = 0; i < step.count; i++) {
		const struct fake_process *process = &step.processes[i];

		if (process->gone || process->is_zombie ||
		    process->helper != helpers ||
		    process->in_epilog != in_epilog)
			continue;
		is_populated = true;
		if (process->unlisted)
			continue;
		if (!process->leader)
			text_add(&leaders, "%d\n", process->pid);
		text_add(&threads, "%d\n",
			 process->pid +
				 (process->headless ? PROCESSES_MAX : 0));
	}
	put_live(dir, "cgroup.procs", "%s", leaders.str);
	put_live(dir, step.v1 ? "tasks" : "cgroup.threads", "%s", threads.str);
	return is_populated;
}

static void list_processes(void)
{
	if (step.v1) {
		list_in(V1_STEP_DIR, false, false);
		return;
	}
	list_in(STEP_DIR "/slurm", true, false);
	list_in(STEP_DIR "/epilog", true, true);
	put_live(USER_DIR, "cgroup.events", "populated %d\n",
		 list_in(TASK_DIR, false, false));
}

static int take_signal(pid_t pid, int signal)
{
	for (size_t i = 0; i < step.count; i++) {
		struct fake_process *process = &step.processes[i];

		if (pid != (process->leader ? process->leader : process->pid))
			continue;
		process->signals++;
		process->signalled_ms = clock_now_ms();
		if (signal != SIGKILL || process->gone)
			return 0;
		process->killed = true;
		if (process->stubborn)
			fake_update(process);
		else
			fake_exit(process);
		return 0;
	}
	abort();
}

/* As the kernel does, it goes by main threads. */
static void take_cgroup_kill(void)
{
	for (size_t i = 0; i < step.count; i++) {
		const struct fake_process *process = &step.processes[i];

		if (!process->gone && !process->helper && !process->leader &&
		    !process->headless && !process->cgroup)
			take_signal(process->pid, SIGKILL);
	}
}

static struct text proc_dir(const struct fake_process *process)
{
	struct text dir = { 0 };

	text_add(&dir, "cgroup/proc/%d", process->pid);
	return dir;
}

static void take_move(pid_t tid, bool holds)
{
	struct text held = { 0 };
	const size_t count = step.count;
	struct fake_process *process = &step.processes[tid - FIRST_FAKE_PID];

	process->held = holds;
	if (holds && atomic_exchange(&process->leaves_wait, false))
		put_live(proc_dir(process).str, "syscall", "-1 0x1 0x2");
	for (size_t i = 0; i < count; i++)
		if (step.processes[i].held)
			text_add(&held, "%d\n", FIRST_FAKE_PID + (pid_t)i);
	put_live(TASK_DIR "/held", "cgroup.threads", "%s", held.str);
}

static int open_pidfd(pid_t pid)
{
	size_t index = (size_t)(pid - FIRST_FAKE_PID);
	struct fake_process *process;

	if (index >= step.count || step.processes[index].gone) {
		errno = ESRCH;
		return -1;
	}
	process = &step.processes[index];
	if (process->exit_fd < 0)
		process->exit_fd = eventfd(0, EFD_CLOEXEC);
	return dup(process->exit_fd);
}

void fake_pidfds(void)
{
	calls_on_pidfd_open(open_pidfd);
}

struct stepcg *fake_step_create(enum hierarchy hierarchy)
{
	struct stepcg *cg = NULL;

	step = (struct fake_step){ .v1 = hierarchy == HIERARCHY_V1 };
	calls_reset();
	calls_on_kill(take_signal);
	calls_on_cgroup_kill(take_cgroup_kill);
	calls_on_move(take_move);
	proc_set_root("cgroup/proc");
	list_processes();
	if (step.v1) {
		put(V1_STEP_DIR "/freezer.state", "THAWED");
	} else {
		put(USER_DIR "/cgroup.kill", "");
		put(USER_DIR "/cgroup.freeze", "0");
		put(TASK_DIR "/cgroup.freeze", "0");
		put(TASK_DIR "/held/cgroup.type", "threaded");
		put(TASK_DIR "/held/cgroup.freeze", "0");
		put_live(TASK_DIR "/held", "cgroup.threads", "%s", "");
		put(USER_DIR "/memory.oom.group", "0");
		put(USER_DIR "/memory.max", "1073741824\n");
		put(USER_DIR "/memory.current", "1073741824\n");
		put(JOB_DIR "/memory.max", "4294967296\n");
		put(JOB_DIR "/memory.current", "4286578688\n");
		fake_oom(LEVEL_COUNT, 0);
	}
	if (stepcg_open(&cg,
			&(struct layout){ .hierarchy = hierarchy,
					  .mount = "cgroup" },
			STEP_PATH) < 0)
		abort();
	return cg;
}

void fake_step_destroy(struct stepcg *cg)
{
	calls_reset();
	for (size_t i = 0; i < step.count; i++)
		release_fd(&step.processes[i].exit_fd);
	stepcg_close(cg);
	remove_all("cgroup");
}

static void put_in_proc(const struct fake_process *process, const char *name,
			const char *content)
{
	put_live(proc_dir(process).str, name, "%s", content);
}

static void list_children(pid_t parent)
{
	struct text children = { 0 };
	struct text dir = { 0 };

	for (size_t i = 0; i < step.count; i++)
		if (step.processes[i].parent == parent &&
		    !step.processes[i].gone)
			text_add(&children, "%d ", step.processes[i].pid);
	text_add(&dir, "cgroup/proc/%d/task/%d", parent, parent);
	if (parent >= FIRST_FAKE_PID &&
	    !step.processes[parent - FIRST_FAKE_PID].gone)
		put_live(dir.str, "children", "%s", children.str);
}

static struct text exe_link(const struct fake_process *process)
{
	struct text link = proc_dir(process);

	text_add(&link, "/exe");
	return link;
}

void fake_update(const struct fake_process *process)
{
	put_live(proc_dir(process).str, "status",
		 "Name:\t%s\nState:\t%c\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\n"
		 "%sCoreDumping:\t%d\nThreads:\t1\n"
		 "ShdPnd:\t%" PRIx64 "\nSigCgt:\t%" PRIx64
		 "\nvoluntary_ctxt_switches:\t%" PRIu64 "\n",
		 process->stepd ? "slurmstepd" : "worker",
		 process->running ? 'R' :
		 process->asleep  ? 'S' :
				    'D',
		 process->leader ? process->leader : process->pid, process->pid,
		 process->parent, process->exiting ? "" : "VmSize:\t4 kB\n",
		 process->dumping,
		 process->killed ? SIGNAL_BIT(SIGKILL) : process->pending,
		 process->caught, process->switches);
	put_live(proc_dir(process).str, "cmdline", "%s",
		 process->command ? process->command : "sh");
	if (process->waits)
		put_live(proc_dir(process).str, "syscall",
			 "%d 0xffffffff 0x1 0x0 0x0", SYS_wait4);
}

struct fake_process *fake_spawn(const struct fake_process *traits)
{
	struct fake_process *process = &step.processes[step.count];
	struct text dir;
	struct text thread = { 0 };

	*process = *traits;
	process->pid = FIRST_FAKE_PID + (pid_t)step.count;
	process->helper =
		process->helper || process->stepd || process->in_epilog;
	process->exit_fd = -EBADF;
	step.count++;
	dir = proc_dir(process);
	fake_update(process);
	text_add(&thread, "%s/task/%d/status", dir.str, process->pid);
	put(thread.str, "");
	put_live(dir.str, "stat",
		 "%d (worker) D 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 %d 0\n",
		 process->pid, process->helper && !process->stepd);
	put_live(dir.str, "cgroup", "%s:%s\n", step.v1 ? "7:freezer" : "0:",
		 process->cgroup ? process->cgroup :
		 step.v1	 ? STEP_PATH :
				   STEP_PATH "/user/task_0");
	put_in_proc(process, "environ", "");
	put_in_proc(process, "comm", "worker");
	if (process->command &&
	    symlink("/bin/worker", exe_link(process).str) < 0)
		abort();
	list_children(process->parent);
	list_processes();
	return process;
}

void fake_forget_last(void)
{
	struct fake_process *last = &step.processes[step.count - 1];

	if (!last->gone)
		fake_exit(last);
	step.count--;
}

void fake_exit(struct fake_process *process)
{
	process->gone = true;
	remove_all(proc_dir(process).str);
	list_children(process->parent);
	list_processes();
	if (process->exit_fd >= 0)
		eventfd_write(process->exit_fd, 1);
}

void fake_become_zombie(struct fake_process *process, int wait_status)
{
	struct text stat = { 0 };

	text_add(&stat, "%d (worker) Z", process->pid);
	for (int field = 4; field < 52; field++)
		text_add(&stat, " 0");
	text_add(&stat, " %d", wait_status);
	unlink(exe_link(process).str);
	put_in_proc(process, "stat", stat.str);
	process->is_zombie = true;
	list_processes();
}

/* In the kernel's order: the shortage first, and the kill last. */
void fake_oom(enum oom_level level, uint64_t kills)
{
	const uint64_t none = 0;
	uint64_t *shortages = step.shortages;

	shortages[level] += kills;
	step.kills += kills;
	put_live(JOB_DIR, "memory.events.local", EVENTS, shortages[LEVEL_JOB],
		 none);
	put_live(USER_DIR, "memory.events.local", EVENTS, shortages[LEVEL_STEP],
		 none);
	put_live(USER_DIR, "memory.events", EVENTS,
		 shortages[LEVEL_STEP] + shortages[LEVEL_INNER], step.kills);
}

bool fake_is_suspended(void)
{
	return step.v1 ? *get(V1_STEP_DIR "/freezer.state") == 'F' :
			 *get(USER_DIR "/cgroup.freeze") == '1';
}
