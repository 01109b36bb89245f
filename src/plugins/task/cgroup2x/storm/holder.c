/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes that a storm holds, and the thread that lets them go. */
#include "plugins/task/cgroup2x/storm/holder.h"

#include <signal.h>
#include <string.h>

#include "common/cgroup/hold.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/tree.h"
#include "common/thresholds.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/monitor/headroom.h"
#include "plugins/task/cgroup2x/storm/rule.h"

/* Those that a script traps to save its work. */
#define TRAPPED_SIGNALS                                                   \
	(SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGUSR1) | \
	 SIGNAL_BIT(SIGUSR2))

/* Those of children, job control and profilers do not end a hold. */
#define IDLE_SIGNALS                                                        \
	(SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGSTOP) |  \
	 SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGPROF) | \
	 SIGNAL_BIT(SIGVTALRM))

struct hold {
	pid_t pid;
	int64_t until_ms;
	uint64_t parent_switches; /* of a parent that has a trap, once it waits
				   */
};

struct holder {
	const struct step *step;
	bool holds_all;
	struct async_call *thread;
	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	bool stopping;
	bool told_error;
	struct hold *holds;
	size_t count;
	int64_t signalled_ms;
	int64_t earlier_ms; /* the time that earlier storms held the step for */
	struct hold_time time;
	struct holder_summary summary;
};

static bool may_hold(const struct holder *holder, int64_t now_ms)
{
	const struct step *step = holder->step;
	int64_t signalled_ms = notes_latest_ms(step->cg, NOTE_TERM);

	if (holder->holds_all)
		signalled_ms = MAX(MAX(signalled_ms, holder->signalled_ms),
				   notes_latest_ms(step->cg, NOTE_SIGNAL));
	return !(step->has_had_sigterm && step->has_had_sigterm(step)) &&
	       storm_may_pause(notes_time_ms(step->cg, NOTE_KILL), signalled_ms,
			       step->grace_ms, now_ms);
}

static bool is_only_child(pid_t pid, pid_t parent)
{
	scoped_free char *children = NULL;
	struct text file = { 0 };
	struct text own = { 0 };

	text_add(&file, "task/%d/children", parent);
	text_add(&own, "%d ", pid);
	return proc_read(parent, file.str, &children) == 0 &&
	       !strcmp(children, own.str);
}

/*
 * "scancel --batch" and a terminal go around proctrack. A shell takes such a
 * signal at once, but runs its trap only when the held command has ended. All
 * that shows of it is that the shell has woken, with no other child to wake it.
 */
static bool parent_has_woken(struct hold *hold, pid_t pid)
{
	struct proc_status parent;

	if (proc_status_read(pid, &parent) < 0 || parent.threads > 1 ||
	    !(parent.caught & TRAPPED_SIGNALS) ||
	    !is_only_child(hold->pid, pid))
		hold->parent_switches = 0;
	else if (hold->parent_switches)
		return hold->parent_switches != parent.switches;
	else if (parent.state == 'S')
		hold->parent_switches = parent.switches;
	return false;
}

static bool is_signalled(struct hold *hold)
{
	struct proc_status status;

	return proc_status_read(hold->pid, &status) == 0 &&
	       ((status.pending & ~IDLE_SIGNALS) ||
		parent_has_woken(hold, status.parent));
}

static void keep_time(struct holder *holder, bool is_holding, int64_t now_ms)
{
	struct hold_time *time = &holder->time;

	if (is_holding == (time->since_ms != 0))
		return;
	if (!is_holding)
		time->past_ms += now_ms - time->since_ms;
	time->since_ms = is_holding ? now_ms : 0;
	notes_write_hold(holder->step->cg, time);
}

static void list_those_to_keep(struct holder *holder, int64_t now_ms,
			       struct pidlist *keep)
{
	if (!may_hold(holder, now_ms))
		return;
	for (size_t i = 0; i < holder->count; i++) {
		struct hold *hold = &holder->holds[i];

		if (i < HOLD_POLLED_MAX && is_signalled(hold))
			holder->signalled_ms = now_ms;
		else if (now_ms < hold->until_ms)
			pidlist_add(keep, hold->pid);
	}
	pidlist_sort(keep, 0);
}

/* Returns when to do it again. */
static int64_t release_what_is_due(struct holder *holder)
{
	scoped_pidlist struct pidlist keep = { 0 };
	scoped_pidlist struct pidlist held = { 0 };
	int64_t now_ms = clock_now_ms();
	int64_t next_ms = now_ms + HOLD_POLL_MS;
	size_t kept = 0;

	list_those_to_keep(holder, now_ms, &keep);
	if (hold_release(holder->step->cg, &keep, &held) < 0)
		return next_ms;
	for (size_t i = 0; i < holder->count; i++) {
		if (!pidlist_has(&held, holder->holds[i].pid))
			continue;
		next_ms = MIN(next_ms, holder->holds[i].until_ms);
		holder->holds[kept++] = holder->holds[i];
	}
	holder->count = kept;
	keep_time(holder, kept, now_ms);
	return next_ms;
}

static void run(void *data)
{
	struct holder *holder = data;
	struct headroom headroom;

	thread_name("cg2x-holder");
	headroom_open(&headroom, holder->step->cg);
	pthread_mutex_lock(&holder->lock);
	while (!holder->stopping) {
		if (!holder->count) {
			pthread_cond_wait(&holder->changed, &holder->lock);
			continue;
		}
		/* A look allocates, so it waits out a shortage of the job's. */
		if (!headroom_is_left(&headroom) &&
		    !headroom_without_cache(&headroom))
			condition_wait(&holder->changed, &holder->lock,
				       clock_now_ms() + HEADROOM_WAIT_MS);
		if (!holder->stopping)
			condition_wait(&holder->changed, &holder->lock,
				       release_what_is_due(holder));
	}
	pthread_mutex_unlock(&holder->lock);
	headroom_close(&headroom);
}

static void release(void *data)
{
	struct holder *holder = data;

	pthread_cond_destroy(&holder->changed);
	pthread_mutex_destroy(&holder->lock);
	free(holder->holds);
	free(holder);
}

int holder_create(struct holder **holder, const struct step *step,
		  bool holds_all)
{
	struct holder *made = calloc(1, sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	made->step = step;
	made->holds_all = holds_all;
	made->earlier_ms = made->time.past_ms =
		notes_read_hold(step->cg).past_ms;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->changed);
	rc = async_call_start(&made->thread, run, release, made);
	if (rc < 0)
		release(made);
	else
		*holder = made;
	return rc;
}

void holder_destroy(struct holder *holder)
{
	pthread_mutex_lock(&holder->lock);
	holder->stopping = true;
	hold_end(holder->step->cg);
	keep_time(holder, false, clock_now_ms());
	pthread_cond_signal(&holder->changed);
	pthread_mutex_unlock(&holder->lock);
	async_call_drop(holder->thread);
}

static void log_failure(struct holder *holder, int rc)
{
	if (rc >= 0 || rc == -ESRCH || rc == -EXDEV || tree_vanished(rc) ||
	    holder->told_error)
		return;
	holder->told_error = true;
	report_log(holder->step->reporter, REPORT_INFO,
		   "cannot hold a storm's retries: %s", error_word(rc).str);
}

static bool add(struct holder *holder, struct hold hold)
{
	const struct stepcg *cg = holder->step->cg;
	struct proc_status status;
	struct hold *holds;
	int rc;

	for (size_t i = 0; i < holder->count; i++)
		if (holder->holds[i].pid == hold.pid)
			return true;
	if (!may_hold(holder, clock_now_ms()) ||
	    proc_status_read(hold.pid, &status) < 0 || !status.has_memory ||
	    (status.pending & ~IDLE_SIGNALS) ||
	    (cg->stepd && status.parent == cg->stepd))
		return false;
	holds = reallocarray(holder->holds, holder->count + 1, sizeof(hold));
	if (!holds)
		return false;
	holder->holds = holds;
	/* The note comes first: it has the janitor watch this slurmstepd. */
	keep_time(holder, true, clock_now_ms());
	rc = hold_process(cg, hold.pid);
	log_failure(holder, rc);
	/* After a failure, the thread lets go of any part that was moved. */
	if (rc < 0)
		hold = (struct hold){ 0 };
	parent_has_woken(&hold, status.parent);
	holds[holder->count++] = hold;
	pthread_cond_signal(&holder->changed);
	if (rc < 0)
		return false;
	holder->summary.holds++;
	text_copy(holder->summary.command, PROC_NAME_SIZE, status.name);
	return true;
}

bool holder_add(struct holder *holder, pid_t pid, int64_t until_ms)
{
	bool is_held;

	pthread_mutex_lock(&holder->lock);
	is_held =
		add(holder, (struct hold){ .pid = pid, .until_ms = until_ms });
	pthread_mutex_unlock(&holder->lock);
	return is_held;
}

struct holder_summary holder_summarize(struct holder *holder)
{
	const struct hold_time *time = &holder->time;
	struct holder_summary summary;

	pthread_mutex_lock(&holder->lock);
	summary = holder->summary;
	summary.is_holding = time->since_ms != 0;
	summary.held_ms = time->past_ms - holder->earlier_ms;
	if (time->since_ms)
		summary.held_ms += clock_now_ms() - time->since_ms;
	pthread_mutex_unlock(&holder->lock);
	return summary;
}
