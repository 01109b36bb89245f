/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The list of a step's holds, and the thread that ends them. A static function
 * that is given the holder needs its lock held, except for run() and
 * free_holder().
 */
#include "plugins/task/cgroup2x/storm/holder.h"

#include <signal.h>
#include <string.h>

#include "common/cgroup/hold.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/tree.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/headroom.h"
#include "plugins/task/cgroup2x/monitor/thresholds.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"

/*
 * Under throttle these signals end no hold. A suspend or a profiler would
 * otherwise let the step exceed its rate.
 */
#define ROUTINE_SIGNALS                                                    \
	(SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | \
	 SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGPROF) | SIGNAL_BIT(SIGVTALRM))

struct hold {
	pid_t pid;
	pid_t parent; /* only if a whole process is held; otherwise 0 */
	int64_t until_ms; /* 0 once it is due to be let go */
	bool counts; /* true if the hold delays the job: see holder.h */
};

struct holder {
	const struct step *step;
	uint64_t unheeded_signals; /* those that end no hold */
	struct async_call *thread; /* NULL until the first hold */
	pthread_mutex_t lock; /* covers the fields below */
	pthread_cond_t changed;
	bool stopping;
	bool told_error;
	struct hold *holds;
	size_t count;
	int64_t wake_ms; /* when the thread next checks the holds */
	int64_t signalled_ms; /* when a pending signal was last seen, or 0 */
	int64_t earlier_ms; /* how long earlier watches held the step */
	struct hold_note time;
	struct holder_summary summary;
};

/*
 * Whether anything may be held, given the signals that the step has had. Beside
 * the stock proctrack plugin the time of a SIGTERM is not known, so nothing is
 * ever held after one.
 */
static bool may_hold(const struct holder *holder, int64_t now_ms)
{
	const struct step *step = holder->step;
	const int64_t noted_ms = MAX(notes_read_sigterm(step->cg).latest_ms,
				     notes_read_signal(step->cg).latest_ms);

	return !(step->has_had_sigterm && step->has_had_sigterm(step)) &&
	       storm_may_pause(notes_read_kill(step->cg).first_ms,
			       MAX(noted_ms, holder->signalled_ms),
			       step->grace_ms, now_ms);
}

/*
 * The signals that are waiting for pid and should end a hold. Those from
 * "scancel --batch" or a terminal do not pass through proctrack and leave no
 * note, so this is the only way to see them.
 */
static uint64_t pending_signals(const struct holder *holder, pid_t pid)
{
	struct proc_status status;

	return pid && proc_status_read(pid, &status) == 0 ?
		       status.pending & ~holder->unheeded_signals :
		       0;
}

/*
 * Look for a signal to a held process, and note its time for may_hold().
 *
 * The parent of a wholly held process is checked too. A shell in vfork() cannot
 * take a signal until its held child has run.
 */
static void heed_signals(struct holder *holder, struct hold *hold,
			 int64_t now_ms)
{
	const uint64_t own = pending_signals(holder, hold->pid);

	/*
	 * SIGKILL, as from the OOM killer, runs no trap. It ends this one hold,
	 * and starts no grace for the step.
	 */
	if (own & SIGNAL_BIT(SIGKILL))
		hold->until_ms = 0;
	else if (own || pending_signals(holder, hold->parent))
		holder->signalled_ms = now_ms;
}

/* Keep the step's note of how long it has been delayed by holds that count. */
static void update_hold_note(struct holder *holder, int64_t now_ms)
{
	struct hold_note *time = &holder->time;
	bool is_holding = false;

	for (size_t i = 0; i < holder->count; i++)
		is_holding = is_holding || holder->holds[i].counts;
	if (is_holding == (time->since_ms != 0))
		return;
	if (!is_holding)
		time->past_ms += now_ms - time->since_ms;
	time->since_ms = is_holding ? now_ms : 0;
	notes_write_hold(holder->step->cg, time);
}

/*
 * Let go of every hold whose time is up, or of all if nothing may be held. If
 * that fails, the holds stay on the list, so that the thread tries again.
 */
static void release_what_is_due(struct holder *holder, int64_t now_ms)
{
	scoped_pidlist struct pidlist keep = { 0 };
	scoped_pidlist struct pidlist held = { 0 };
	const bool may_keep = may_hold(holder, now_ms);
	size_t kept = 0;

	for (size_t i = 0; i < holder->count; i++) {
		struct hold *hold = &holder->holds[i];

		if (!may_keep || now_ms >= hold->until_ms ||
		    pidlist_add(&keep, hold->pid) < 0)
			hold->until_ms = 0;
	}
	pidlist_sort(&keep, 0);
	if (hold_release(holder->step->cg, &keep, &held) < 0)
		return;
	for (size_t i = 0; i < holder->count; i++)
		if (pidlist_has(&held, holder->holds[i].pid))
			holder->holds[kept++] = holder->holds[i];
	holder->count = kept;
	update_hold_note(holder, now_ms);
}

/* End the holds that should end, and return when to check again. */
static int64_t check_holds(struct holder *holder)
{
	const int64_t now_ms = clock_now_ms();
	int64_t next_ms = now_ms + HOLD_POLL_MS;

	for (size_t i = 0; i < MIN(holder->count, HOLD_POLLED_MAX); i++)
		heed_signals(holder, &holder->holds[i], now_ms);
	release_what_is_due(holder, now_ms);
	for (size_t i = 0; i < holder->count; i++)
		if (holder->holds[i].until_ms)
			next_ms = MIN(next_ms, holder->holds[i].until_ms);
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
			holder->wake_ms = NEVER_MS;
			pthread_cond_wait(&holder->changed, &holder->lock);
			continue;
		}
		if (condition_wait(&holder->changed, &holder->lock,
				   holder->wake_ms))
			continue;
		/*
		 * The check allocates memory, which could cause a kill while
		 * the job is at its limit. Give that some time to pass.
		 */
		if (!headroom_is_left(&headroom) &&
		    !headroom_without_cache(&headroom))
			condition_wait(&holder->changed, &holder->lock,
				       clock_now_ms() + HEADROOM_WAIT_MS);
		if (!holder->stopping)
			holder->wake_ms = check_holds(holder);
	}
	pthread_mutex_unlock(&holder->lock);
	headroom_close(&headroom);
}

static void free_holder(void *data)
{
	struct holder *holder = data;

	pthread_cond_destroy(&holder->changed);
	pthread_mutex_destroy(&holder->lock);
	free(holder->holds);
	free(holder);
}

int holder_create(struct holder **holder, const struct step *step,
		  bool keeps_rate)
{
	struct holder *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->step = step;
	made->unheeded_signals =
		SIGNAL_BIT(SIGCHLD) | (keeps_rate ? ROUTINE_SIGNALS : 0);
	made->wake_ms = NEVER_MS;
	made->earlier_ms = made->time.past_ms =
		notes_read_hold(step->cg).past_ms;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->changed);
	*holder = made;
	return 0;
}

void holder_destroy(struct holder *holder)
{
	if (!holder)
		return;
	pthread_mutex_lock(&holder->lock);
	holder->stopping = true;
	holder->count = 0;
	hold_end(holder->step->cg);
	update_hold_note(holder, clock_now_ms());
	pthread_cond_signal(&holder->changed);
	pthread_mutex_unlock(&holder->lock);
	if (holder->thread)
		async_call_drop(holder->thread);
	else
		free_holder(holder);
}

/*
 * Returns whether rc is a success, and logs the first real failure. It is
 * normal that a process has gone, or is in a cgroup where it cannot be held.
 */
static bool succeeded(struct holder *holder, int rc)
{
	if (rc >= 0)
		return true;
	if (rc == -ESRCH || rc == -EXDEV || tree_vanished(rc))
		return false;
	if (!holder->told_error) {
		holder->told_error = true;
		report_log(holder->step->reporter, REPORT_INFO,
			   "cannot hold a storm's retries: %s",
			   error_word(rc).str);
	}
	return false;
}

/*
 * Returns whether anything may be held now. Before the first hold, this starts
 * the thread and writes the hold note. That note makes proctrack end the holds
 * at a signal, and the janitor end them if this slurmstepd dies.
 */
static bool get_ready(struct holder *holder)
{
	if (!may_hold(holder, clock_now_ms()))
		return false;
	if (holder->thread)
		return true;
	notes_write_hold(holder->step->cg, &holder->time);
	return succeeded(holder, async_call_start(&holder->thread, run,
						  free_holder, holder));
}

/* Have the thread check the holds by until_ms, and within HOLD_POLL_MS. */
static void wake_by(struct holder *holder, int64_t until_ms)
{
	until_ms = MIN(until_ms, clock_now_ms() + HOLD_POLL_MS);
	if (until_ms >= holder->wake_ms)
		return;
	holder->wake_ms = until_ms;
	pthread_cond_signal(&holder->changed);
}

/* The hold of pid, or NULL. One that is due to be let go is not found. */
static struct hold *find_hold(const struct holder *holder, pid_t pid)
{
	for (size_t i = 0; i < holder->count; i++)
		if (holder->holds[i].pid == pid && holder->holds[i].until_ms)
			return &holder->holds[i];
	return NULL;
}

/* Freeze hold.pid with move(), and enter it in the list. */
static bool add_hold(struct holder *holder, struct hold hold,
		     int (*move)(const struct stepcg *cg, pid_t pid))
{
	struct hold *holds;
	bool is_held;

	if (!get_ready(holder))
		return false;
	holds = reallocarray(holder->holds, holder->count + 1, sizeof(hold));
	if (!holds)
		return false;
	holder->holds = holds;
	is_held = succeeded(holder, move(holder->step->cg, hold.pid));
	/*
	 * A move that has failed may still have frozen some threads. An empty
	 * entry makes the holder's thread wake and let go of them.
	 */
	holds[holder->count++] = is_held ? hold : (struct hold){ 0 };
	wake_by(holder, is_held ? hold.until_ms : 0);
	return is_held;
}

static void count_hold(struct holder *holder, pid_t pid, const char *command)
{
	struct hold *hold = find_hold(holder, pid);

	if (!hold)
		return;
	hold->counts = true;
	holder->summary.holds++;
	text_copy(holder->summary.command, PROC_NAME_SIZE, command);
	update_hold_note(holder, clock_now_ms());
}

bool holder_prepare(struct holder *holder, pid_t pid)
{
	bool is_ready;
	int rc;

	pthread_mutex_lock(&holder->lock);
	is_ready = get_ready(holder);
	pthread_mutex_unlock(&holder->lock);
	if (!is_ready)
		return false;
	/* This can wait for an RCU grace period, so the lock is not held. */
	rc = hold_prepare(holder->step->cg, pid);
	pthread_mutex_lock(&holder->lock);
	is_ready = succeeded(holder, rc);
	pthread_mutex_unlock(&holder->lock);
	return is_ready;
}

bool holder_add_thread(struct holder *holder, pid_t pid, int64_t until_ms)
{
	bool is_held;

	pthread_mutex_lock(&holder->lock);
	is_held = add_hold(holder,
			   (struct hold){ .pid = pid, .until_ms = until_ms },
			   hold_thread);
	pthread_mutex_unlock(&holder->lock);
	return is_held;
}

static bool add_process(struct holder *holder, pid_t pid, int64_t until_ms)
{
	const pid_t stepd = holder->step->cg->stepd;
	struct proc_status status;

	if (proc_status_read(pid, &status) < 0 || !status.has_memory)
		return false;
	if (status.pending & ~holder->unheeded_signals)
		return false;
	/* A child of slurmstepd is a task's first process. */
	if (stepd && status.parent == stepd)
		return false;
	if (!add_hold(holder,
		      (struct hold){ .pid = pid,
				     .parent = status.parent,
				     .until_ms = until_ms },
		      hold_process))
		return false;
	count_hold(holder, pid, status.name);
	return true;
}

bool holder_add_process(struct holder *holder, pid_t pid, int64_t until_ms)
{
	bool is_held;

	pthread_mutex_lock(&holder->lock);
	is_held = find_hold(holder, pid) != NULL;
	if (!is_held)
		is_held = add_process(holder, pid, until_ms);
	pthread_mutex_unlock(&holder->lock);
	return is_held;
}

void holder_count(struct holder *holder, pid_t pid, const char *command)
{
	pthread_mutex_lock(&holder->lock);
	count_hold(holder, pid, command);
	pthread_mutex_unlock(&holder->lock);
}

bool holder_extend(struct holder *holder, pid_t pid, int64_t until_ms)
{
	struct hold *hold;

	pthread_mutex_lock(&holder->lock);
	hold = find_hold(holder, pid);
	if (hold) {
		hold->until_ms = until_ms;
		wake_by(holder, until_ms);
	}
	pthread_mutex_unlock(&holder->lock);
	return hold;
}

void holder_release(struct holder *holder, pid_t pid)
{
	struct hold *hold;

	pthread_mutex_lock(&holder->lock);
	hold = find_hold(holder, pid);
	if (hold) {
		/* Look first, since a thread that runs takes its signals. */
		heed_signals(holder, hold, clock_now_ms());
		hold->until_ms = 0;
		release_what_is_due(holder, clock_now_ms());
	}
	pthread_mutex_unlock(&holder->lock);
}

struct holder_summary holder_summarize(struct holder *holder)
{
	struct holder_summary summary = { 0 };

	if (!holder)
		return summary;
	pthread_mutex_lock(&holder->lock);
	summary = holder->summary;
	summary.is_holding = holder->time.since_ms != 0;
	summary.held_ms = holder->time.past_ms - holder->earlier_ms;
	if (summary.is_holding)
		summary.held_ms += clock_now_ms() - holder->time.since_ms;
	pthread_mutex_unlock(&holder->lock);
	return summary;
}
