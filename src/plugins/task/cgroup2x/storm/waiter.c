/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a parent can be held without harm, and the freeze of one that can. */
#include "plugins/task/cgroup2x/storm/waiter.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"

void waiter_parse_call(const char *content, struct waiter *waiter)
{
	uint64_t arguments[4] = { 0 };
	uint64_t call = 0;
	const char *at = text_number(content, 10, &call);

	for (size_t i = 0; i < COUNT_OF(arguments); i++)
		at = text_number(text_after(at, " 0x"), 16, &arguments[i]);
	waiter->is_in_plain_wait = false;
	/*
	 * The options and the pid are ints, so the upper halves of their
	 * registers may hold anything.
	 */
	if (at && call == SYS_wait4) {
		waiter->is_in_plain_wait = (int)arguments[2] == 0;
		waiter->waits_for = MAX((pid_t)arguments[0], 0);
	} else if (at && call == SYS_waitid) {
		waiter->is_in_plain_wait =
			((int)arguments[3] & ~WNOWAIT) == WEXITED;
		waiter->waits_for =
			(int)arguments[0] == P_PID ? (pid_t)arguments[1] : 0;
	}
}

/*
 * Whether a hold could cost the parent its child's exit status. A parent that
 * ignores SIGCHLD gets no zombie to read one from.
 *
 * After a hold, a handler for SIGCHLD runs before the wait returns. A handler
 * that reaps the child takes the status away: Python then reports 0 in place of
 * -9. bash and Perl are safe because they block the signal while they wait, but
 * that helps only if no other thread can take it. dash is safe because its
 * handler merely sets a flag.
 */
static bool could_lose_status(const struct waiter *waiter)
{
	const struct proc_status *status = &waiter->status;
	const uint64_t sigchld = SIGNAL_BIT(SIGCHLD);

	if (status->ignored & sigchld)
		return true;
	return (status->caught & sigchld) && !waiter->is_dash &&
	       (status->threads > 1 || !(status->blocked & sigchld));
}

/*
 * Whether a hold could make the parent miss a Ctrl-C. There are two cases.
 *
 * system() ignores SIGINT, and learns of Ctrl-C from the death of its child.
 * While the parent is held after its child's death, a Ctrl-C has no child to
 * kill, and is lost.
 *
 * An interactive shell is never held as a parent. We recognise one because it
 * has a terminal and ignores SIGTERM or SIGTSTP. That works even when its job
 * control is off.
 */
static bool could_ignore_user(const struct waiter *waiter)
{
	const uint64_t ignored = waiter->status.ignored;

	return (waiter->stat.is_in_foreground &&
		(ignored & SIGNAL_BIT(SIGINT))) ||
	       (waiter->stat.has_terminal &&
		(ignored & (SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGTSTP))));
}

bool waiter_may_be_held(const struct waiter *waiter, pid_t child)
{
	const struct proc_status *status = &waiter->status;

	if (!waiter->is_in_plain_wait || status->is_traced ||
	    (status->pending & ~SIGNAL_BIT(SIGCHLD)))
		return false;
	/*
	 * A wait for one pid must be for this child. A wait that names no pid
	 * is refused in a threaded process, where it may serve the other
	 * threads.
	 */
	if (waiter->waits_for && child != ANY_CHILD &&
	    waiter->waits_for != child)
		return false;
	if (!waiter->waits_for && status->threads > 1)
		return false;
	return !could_lose_status(waiter) && !could_ignore_user(waiter);
}

/* Read the thread's system call. Returns -EAGAIN while it is running. */
static int read_call(pid_t pid, struct waiter *waiter)
{
	scoped_free char *content = NULL;
	int rc = proc_read(pid, "syscall", &content);

	if (rc < 0)
		return rc;
	waiter_parse_call(content, waiter);
	return text_starts(content, "running") ? -EAGAIN : 0;
}

/* Fill in *waiter, and return whether the thread may be held. */
static bool read_waiter(pid_t pid, pid_t child, struct waiter *waiter)
{
	const char *name;
	struct text program;

	if (read_call(pid, waiter) < 0 || !waiter->is_in_plain_wait ||
	    proc_status_read(pid, &waiter->status) < 0 ||
	    proc_stat_read(pid, &waiter->stat) < 0)
		return false;
	program = proc_link(pid, "exe");
	name = strrchr(program.str, '/');
	waiter->is_dash = name && !strcmp(name, "/dash");
	return waiter_may_be_held(waiter, child);
}

bool waiter_is_ready(pid_t pid, pid_t child)
{
	struct waiter waiter;

	return read_waiter(pid, child, &waiter);
}

/*
 * Whether the thread is still in the same wait after its freeze. The freezer
 * wakes the thread, which has to run once more to be frozen. So this waits for
 * it to come to rest, until FREEZE_WAIT_MS after since_ms.
 */
static bool is_frozen_in_wait(pid_t pid, const struct waiter *before,
			      int64_t since_ms)
{
	struct waiter waiter;
	int rc;

	while ((rc = read_call(pid, &waiter)) == -EAGAIN &&
	       clock_now_ms() < since_ms + FREEZE_WAIT_MS)
		clock_sleep_ms(1);
	return rc == 0 && waiter.is_in_plain_wait &&
	       waiter.waits_for == before->waits_for;
}

/*
 * The thread can leave its wait at any moment, so the order matters.
 * holder_prepare() takes the slow first move between cgroups out of the way.
 * The thread is checked after that, frozen at once, and then checked again.
 */
bool waiter_freeze(const struct step *step, struct holder *holder, pid_t pid,
		   pid_t child, int64_t until_ms)
{
	struct waiter waiter;
	int64_t since_ms;

	if (!holder_prepare(holder, pid))
		return false;
	if (!read_waiter(pid, child, &waiter))
		return false;
	if (!holder_add_thread(holder, pid, until_ms))
		return false;
	since_ms = clock_now_ms();
	if (is_frozen_in_wait(pid, &waiter, since_ms))
		return true;
	waiter_undo_freeze(step, holder, pid, since_ms);
	return false;
}

void waiter_undo_freeze(const struct step *step, struct holder *holder,
			pid_t pid, int64_t since_ms)
{
	holder_release(holder, pid);
	report_log(step->reporter, REPORT_DEBUG,
		   "pid %d was caught outside its wait, and let go after "
		   "%" PRId64 " ms",
		   pid, clock_now_ms() - since_ms);
}
