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

struct order {
	int signal;
	enum stepcg_reach reach;
	pid_t parent;
	bool only_orphans; /* those whose parent is not in the step */
	bool by_thread;
	bool spares_dumping;
	size_t *sent; /* counts the signals, unless it is NULL */
	bool used_cgroup_kill; /* already, by cgroup.kill */
};

/*
 * The pid may have been reused since it was listed. So the process is pinned
 * by its /proc directory, checked, and signalled through that descriptor.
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
	/* An exiting thread can linger after its process has moved out. */
	if (status.tgid == cg->stepd ||
	    (order->by_thread && !status.has_memory) ||
	    (order->parent && status.parent != order->parent) ||
	    (order->only_orphans && pidlist_has(members, status.parent)) ||
	    (order->spares_dumping && status.dumping))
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

/* One system call, where /proc takes several; a fork bomb has thousands. */
static bool is_surely_no_child(pid_t pid, const struct order *order)
{
	siginfo_t unused;

	return order->parent == getpid() &&
	       waitid(P_PID, (id_t)pid, &unused,
		      WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 &&
	       errno == ECHILD;
}

/*
 * cgroup.kill reaches a process through its main thread, and such a one is
 * listed both as a process and as a thread. To visit each of those again would
 * take the CPU from them as they exit.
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
		int rc = is_surely_no_child(list.pids[i], order) ?
				 0 :
				 signal_one(cg, list.pids[i], order, &list);

		proc_note_error(&first, rc);
	}
	return first;
}

int stepcg_signal(const struct stepcg *cg, int signal, pid_t parent)
{
	return signal_each(cg, &(struct order){ .signal = signal,
						.reach = REACH_HELPERS_TOO,
						.parent = parent });
}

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
	int rc = cg->stepd && !children_too ? terminate_each(cg, tasks) : 0;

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

/* An epilog can fork faster than signals follow, so it is frozen meanwhile. */
static int kill_each(const struct stepcg *cg, const struct order *order)
{
	bool is_frozen = order->reach != REACH_TASKS &&
			 file_write(cg->step_fd, EPILOG_FREEZER, "1") == 0;
	int rc = signal_each(cg, order);

	for (int i = 0; i < FREEZER_TRIES && is_frozen; i++)
		is_frozen = file_write(cg->step_fd, EPILOG_FREEZER, "0") < 0;
	return rc;
}

int stepcg_kill(const struct stepcg *cg, enum stepcg_reach reach,
		unsigned int flags)
{
	const bool helpers = reach == REACH_HELPERS_TOO;
	bool dumping = (flags & KILL_SPARE_DUMPING) &&
		       stepcg_is_dumping(cg, helpers ? REACH_JOB : reach);
	struct order order = { .signal = SIGKILL,
			       .reach = REACH_BESIDE_TASKS,
			       .by_thread = flags & KILL_BY_THREAD,
			       .spares_dumping = dumping };
	/* Helpers go first, or the epilog that a task's death starts is hit. */
	int rc = helpers ? kill_each(cg, &order) : 0;

	/*
	 * cgroup.kill, or else the freezer, stops what forks faster than
	 * signals can follow; either would cut a core file short. The signals
	 * are needed all the same: up to Linux 6.12 at least, cgroup.kill
	 * misses a process whose main thread has exited.
	 */
	order.used_cgroup_kill =
		!dumping && file_write(cg->user_fd, "cgroup.kill", "1") == 0;
	if (!dumping && !order.used_cgroup_kill)
		freezer_set(cg, cg->user_fd, true);
	order.reach = helpers ? REACH_TASKS : reach;
	keep_first_error(&rc, kill_each(cg, &order));
	keep_first_error(&rc, stepcg_thaw_after_kill(cg));
	return rc;
}

/* 1 if it is, 0 if not. Reading the file also arms it for the next poll. */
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

static void sleep_on(int fd, short events, int64_t until_ms)
{
	struct pollfd wanted = { .fd = fd, .events = events };

	if (poll(&wanted, 1, clock_timeout_ms(until_ms)) < 0)
		clock_sleep_ms(1);
}

/* Whoever is listed has to go before the step is empty: any one will do. */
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

/* The commands of a helper or an epilog still come and go, unkilled. */
static bool is_dying(pid_t tid, bool was_killed, int *error)
{
	struct proc_status status;
	int rc = proc_status_read(tid, &status);

	proc_note_error(error, rc);
	if (rc < 0)
		return false;
	return (status.pending & SIGNAL_BIT(SIGKILL)) ||
	       (!status.has_memory &&
		(was_killed || !strchr("RZX", status.state)));
}

int survivors_list(const struct stepcg *cg, enum survivors which,
		   struct pidlist *threads)
{
	scoped_pidlist struct pidlist killed = { 0 };
	enum stepcg_reach reach =
		which == SURVIVORS_JOB ? REACH_JOB : REACH_TASKS;
	int rc =
		which == SURVIVORS_ALL ? 0 : stepcg_threads(cg, reach, &killed);
	size_t kept = 0;

	keep_first_error(&rc, stepcg_threads(cg, REACH_HELPERS_TOO, threads));
	for (size_t i = 0; i < threads->count; i++) {
		pid_t tid = threads->pids[i];
		bool was_killed =
			which == SURVIVORS_ALL || pidlist_has(&killed, tid);

		if ((was_killed && which >= SURVIVORS_TASKS) ||
		    is_dying(tid, was_killed, &rc))
			threads->pids[kept++] = tid;
	}
	threads->count = kept;
	if (kept || rc < 0)
		return rc;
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
