/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Signalling a step's processes, waiting for them, and listing survivors. */
#include "common/cgroup/kill.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "common/cgroup/empty.h"
#include "common/cgroup/freezer.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "common/util/file.h"

#define EPILOG_FREEZER EPILOG_DIR "/cgroup.freeze"

/* Which signal to send, and to which processes of the step. */
struct order {
	int signal;
	enum stepcg_reach reach;
	pid_t parent; /* if not 0, only the children of this process */
	bool only_orphans; /* whether to skip those whose parent is in reach */
	bool by_thread; /* whether KILL_BY_THREAD is set */
	bool spares_dumping; /* whether to skip those that are dumping core */
	size_t *sent; /* if not NULL, counts the signals that are sent */
	bool used_cgroup_kill; /* whether to skip what cgroup.kill reached */
};

/* Whether the order leaves out the process or thread that has this status. */
static bool is_exempt(const struct stepcg *cg, const struct order *order,
		      const struct proc_status *status,
		      const struct pidlist *members)
{
	if (status->tgid == cg->stepd)
		return true;
	/*
	 * A thread that has no memory is exiting. The kernel leaves such a
	 * thread behind when its process is moved to another cgroup. So the
	 * thread is no proof that its process is still the step's.
	 */
	if (order->by_thread && !status->has_memory)
		return true;
	if (order->parent && status->parent != order->parent)
		return true;
	if (order->only_orphans && pidlist_has(members, status->parent))
		return true;
	return order->spares_dumping && status->dumping;
}

/*
 * Signal one process, if the order applies to it. id is a process id or, under
 * by_thread, a thread id. members is the sorted list that id came from.
 *
 * The id may have been reused since it was listed. An open /proc directory
 * keeps referring to the same process, so both the checks and the signal go
 * through proc_fd. The exceptions are a thread other than the main one, and a
 * kernel without pidfds: the signal then goes by pid, just after the checks.
 */
static int signal_one(const struct stepcg *cg, pid_t id,
		      const struct order *order, const struct pidlist *members)
{
	scoped_close int proc_fd = proc_open(id);
	struct proc_status status = { .tgid = id };
	int rc;

	if (proc_fd < 0)
		return proc_fd;
	if (order->parent || order->only_orphans || order->by_thread ||
	    order->spares_dumping) {
		rc = proc_status_at(proc_fd, &status);
		if (rc < 0)
			return rc;
	}
	if (is_exempt(cg, order, &status, members))
		return 0;
	rc = stepcg_holds(cg, proc_fd);
	if (rc <= 0)
		return rc;
	rc = pidfd_signal(status.tgid == id ? proc_fd : -EBADF, status.tgid,
			  order->signal);
	if (rc == 0 && order->sent)
		++*order->sent;
	return rc;
}

/*
 * A shortcut for slurmstepd when it signals only its own children. waitid()
 * with WNOWAIT reaps nothing, and rules a process out in one system call. /proc
 * takes several, and a fork bomb has thousands of processes.
 */
static bool is_surely_no_child(pid_t pid, const struct order *order)
{
	siginfo_t unused;

	return order->parent == getpid() &&
	       waitid(P_PID, (id_t)pid, &unused,
		      WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 &&
	       errno == ECHILD;
}

/*
 * Drop from list the processes that cgroup.kill has reached. To visit each of
 * them again would take CPU time from them while they exit.
 *
 * cgroup.kill reaches a process through its main thread. A live main thread has
 * its id in both cgroup.procs and cgroup.threads. list came from one of those
 * files, so the ids to drop are those that are in the other too.
 */
static void drop_killed(const struct stepcg *cg, bool by_thread,
			struct pidlist *list)
{
	scoped_pidlist struct pidlist other = { 0 };

	tree_list(cg->user_fd, by_thread ? "cgroup.procs" : "cgroup.threads",
		  NULL, &other);
	pidlist_sort(&other, 0);
	pidlist_subtract(list, &other);
}

static int signal_each(const struct stepcg *cg, const struct order *order)
{
	scoped_pidlist struct pidlist list = { 0 };
	int first = order->by_thread ?
			    stepcg_threads(cg, order->reach, &list) :
			    stepcg_processes(cg, order->reach, &list);

	if (order->used_cgroup_kill && list.count)
		drop_killed(cg, order->by_thread, &list);
	for (size_t i = 0; i < list.count; i++) {
		const pid_t id = list.pids[i];

		if (!is_surely_no_child(id, order))
			proc_note_error(&first,
					signal_one(cg, id, order, &list));
	}
	return first;
}

int stepcg_signal(const struct stepcg *cg, int signal, pid_t parent)
{
	return signal_each(cg, &(struct order){ .signal = signal,
						.reach = REACH_HELPERS_TOO,
						.parent = parent });
}

/* Send SIGCONT and then SIGTERM. The count and the result are SIGTERM's. */
static int terminate_each(const struct stepcg *cg, struct order order)
{
	order.signal = SIGCONT;
	signal_each(cg, &order);
	order.signal = SIGTERM;
	*order.sent = 0;
	return signal_each(cg, &order);
}

int stepcg_terminate(const struct stepcg *cg, enum stepcg_reach reach,
		     bool children_too)
{
	size_t sent = 0;
	struct order tasks = { .reach = reach,
			       .parent = cg->stepd,
			       .sent = &sent };
	struct order rest = { .reach = reach,
			      .only_orphans = !children_too,
			      .sent = &sent };
	int rc = 0;

	if (cg->stepd && !children_too)
		rc = terminate_each(cg, tasks);
	if (!sent)
		keep_first_error(&rc, terminate_each(cg, rest));
	return sent ? 0 : rc;
}

bool stepcg_is_dumping(const struct stepcg *cg, enum stepcg_reach reach)
{
	scoped_pidlist struct pidlist list = { 0 };

	stepcg_processes(cg, reach, &list);
	for (size_t i = 0; i < list.count; i++) {
		struct proc_status status;

		if (!proc_status_read(list.pids[i], &status) && status.dumping)
			return true;
	}
	return false;
}

/*
 * signal_each(), with the task epilog frozen meanwhile if it is in reach. An
 * epilog that runs could fork faster than the signals follow.
 */
static int kill_each(const struct stepcg *cg, const struct order *order)
{
	bool is_frozen = false;
	int rc;

	if (order->reach != REACH_TASKS)
		is_frozen = file_write(cg->step_fd, EPILOG_FREEZER, "1") == 0;
	rc = signal_each(cg, order);
	for (int i = 0; i < FREEZER_TRIES && is_frozen; i++)
		is_frozen = file_write(cg->step_fd, EPILOG_FREEZER, "0") < 0;
	return rc;
}

int stepcg_kill(const struct stepcg *cg, enum stepcg_reach reach,
		unsigned int flags)
{
	const bool kills_helpers = reach == REACH_HELPERS_TOO;
	bool dumping = (flags & KILL_SPARE_DUMPING) &&
		       stepcg_is_dumping(cg, kills_helpers ? REACH_JOB : reach);
	struct order order = { .signal = SIGKILL,
			       .reach = REACH_BESIDE_TASKS,
			       .by_thread = flags & KILL_BY_THREAD,
			       .spares_dumping = dumping };
	/*
	 * Under REACH_HELPERS_TOO, the helpers and any task epilog are killed
	 * before the tasks. When a task dies, slurmstepd starts its task
	 * epilog, and this kill must not hit that new process. A later signal
	 * from Slurm does hit it, as under stock, and so can the janitor's once
	 * the job is over.
	 */
	int rc = kills_helpers ? kill_each(cg, &order) : 0;

	/*
	 * Keep the tasks from forking faster than signals can follow. The best
	 * way is cgroup.kill. Without that file, freeze them. Either would cut
	 * a core file short, so neither is used while a dump is being spared.
	 */
	if (!dumping) {
		order.used_cgroup_kill =
			file_write(cg->user_fd, "cgroup.kill", "1") == 0;
		if (!order.used_cgroup_kill)
			freezer_set(cg, cg->user_fd, true);
	}
	/*
	 * Signals are needed even after cgroup.kill. Up to Linux 6.12 at least,
	 * it misses a process whose main thread has exited.
	 */
	order.reach = kills_helpers ? REACH_TASKS : reach;
	keep_first_error(&rc, kill_each(cg, &order));
	keep_first_error(&rc, stepcg_thaw_after_kill(cg));
	return rc;
}

/*
 * events_fd is the tasks' cgroup.events. Returns 1 if their cgroup is
 * populated, 0 if not, or a negative errno. After this read, poll() on
 * events_fd waits for the next change.
 */
static int has_tasks(int events_fd)
{
	scoped_free char *content = NULL;
	int rc = file_reread(events_fd, &content);

	return rc < 0 ? rc : keyed_number(content, "populated") != 0;
}

int stepcg_watch_empty(const struct stepcg *cg)
{
	int fd = file_open(cg->user_fd, "cgroup.events", O_RDONLY);

	if (fd >= 0 && has_tasks(fd) <= 0)
		release_fd(&fd);
	return fd;
}

/* If poll() fails, sleep a moment, so that the caller's loop does not spin. */
static void sleep_on(int fd, short events, int64_t until_ms)
{
	struct pollfd wanted = { .fd = fd, .events = events };

	if (poll(&wanted, 1, clock_timeout_ms(until_ms)) < 0)
		clock_sleep_ms(1);
}

/*
 * Sleep when cgroup.events cannot end the wait: on v1, or when only helpers or
 * a task epilog are left. The first few calls sleep for a short time that
 * doubles. Later calls sleep on the pidfd of a listed process, or for
 * WAIT_POLL_CAP_MS if no pidfd can be had. Any process will do, since all of
 * them must go before the step is empty.
 */
static void sleep_on_list(const struct stepcg *cg, enum stepcg_reach reach,
			  uint32_t attempt, int64_t until_ms)
{
	int64_t sleep_ms = backoff_interval_ms(1, WAIT_POLL_CAP_MS, attempt);
	scoped_pidlist struct pidlist list = { 0 };
	int64_t now_ms = clock_now_ms();
	scoped_close int pidfd = -EBADF;

	if (sleep_ms == WAIT_POLL_CAP_MS)
		stepcg_processes(cg, reach, &list);
	if (list.count)
		pidfd = pidfd_watch(list.pids[list.count - 1]);
	if (pidfd >= 0) {
		sleep_on(pidfd, POLLIN, MIN(now_ms + WAIT_PIDFD_MS, until_ms));
		clock_sleep_ms(1);
	} else {
		clock_sleep_ms(MIN(sleep_ms, until_ms - now_ms));
	}
}

bool stepcg_await_empty(const struct stepcg *cg, enum stepcg_reach reach,
			int64_t until_ms)
{
	scoped_close int events = -EBADF;

	for (uint32_t attempt = 0;;) {
		const bool last_look = clock_now_ms() >= until_ms;

		if (stepcg_is_empty(cg, reach))
			return true;
		if (last_look)
			return false;
		if (events < 0)
			events = file_open(cg->user_fd, "cgroup.events",
					   O_RDONLY);
		if (events >= 0 && has_tasks(events) > 0)
			sleep_on(events, POLLPRI, until_ms);
		else if (!stepcg_is_empty(cg, reach))
			sleep_on_list(cg, reach, attempt++, until_ms);
	}
}

/*
 * Whether a thread shows by itself that it has been killed. A pending SIGKILL
 * shows that. So does being in its exit, if was_killed says that the thread is
 * in a part of the step that has had SIGKILL.
 *
 * In the other parts, commands still start and exit normally. An exiting thread
 * there counts only if it is neither running nor dead, and so is blocked.
 *
 * If the thread cannot be read, this keeps the first such error in *error.
 */
static bool is_dying(pid_t tid, bool was_killed, int *error)
{
	struct proc_status status;
	int rc = proc_status_read(tid, &status);

	proc_note_error(error, rc);
	if (rc < 0)
		return false;
	if (status.pending & SIGNAL_BIT(SIGKILL))
		return true;
	if (status.has_memory)
		return false;
	return was_killed || !strchr("RZX", status.state);
}

int survivors_list(const struct stepcg *cg, enum survivors which,
		   struct pidlist *threads)
{
	scoped_pidlist struct pidlist killed = { 0 };
	enum stepcg_reach reach =
		which == SURVIVORS_JOB ? REACH_JOB : REACH_TASKS;
	size_t kept = 0;
	int rc = 0;

	if (which != SURVIVORS_ALL)
		rc = stepcg_threads(cg, reach, &killed);
	keep_first_error(&rc, stepcg_threads(cg, REACH_HELPERS_TOO, threads));
	for (size_t i = 0; i < threads->count; i++) {
		pid_t tid = threads->pids[i];
		bool was_killed =
			which == SURVIVORS_ALL || pidlist_has(&killed, tid);
		bool is_survivor = was_killed && which >= SURVIVORS_TASKS;

		/* is_dying() reads /proc, and may set rc. */
		if (!is_survivor)
			is_survivor = is_dying(tid, was_killed, &rc);
		if (is_survivor)
			threads->pids[kept++] = tid;
	}
	threads->count = kept;
	if (kept || rc < 0)
		return rc;
	/* No listed thread is a survivor, but there may be unlisted ones. */
	if (which == SURVIVORS_EARLIER_RUN && cg->hierarchy == HIERARCHY_V2) {
		const struct step_address address = stepcg_address(cg);

		return unlisted_threads_find(&address, threads);
	}
	rc = stepcg_has_unlisted(cg);
	return rc > 0 ? pidlist_add(threads, UNLISTED_THREADS) : rc;
}

int64_t kill_next_ms(int64_t now_ms, int64_t deadline_ms, uint32_t attempt)
{
	int64_t interval_ms = backoff_interval_ms(
		KILL_FIRST_INTERVAL_MS, KILL_INTERVAL_CAP_MS, attempt);

	return MIN(now_ms + interval_ms, deadline_ms);
}
