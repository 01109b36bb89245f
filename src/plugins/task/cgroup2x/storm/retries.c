/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a step's retry loops, and slowing them. */
#include "plugins/task/cgroup2x/storm/retries.h"

#include <string.h>
#include <sys/epoll.h>

#include "common/util/clock.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "plugins/task/cgroup2x/storm/waiter.h"

#define PARENTS_MAX (CHILDREN_MAX / 2)

/*
 * A parent goes from FREE to FROZEN in freeze(). From there it goes to WAITING
 * in start_gap(), if its attempt has failed and a gap is due. let_go() takes
 * it back to FREE from either state.
 */
enum parent_state {
	PARENT_FREE, /* not held */
	PARENT_FROZEN, /* held until its attempt has been judged */
	PARENT_WAITING, /* held until the gap after a failed attempt is over */
};

/* A process that has had a child with an OOM kill. */
struct parent {
	pid_t pid;
	struct retry_loop loop;
	enum parent_state state;
	/* True if its last failure was a kill in another step. */
	bool runs_srun;
	int64_t judged_ms; /* when it last had a kill or ended a gap */
	uint32_t statuses_read; /* how many exit statuses, in this loop */
	/*
	 * What /proc should show at the next freeze for the page faults of the
	 * children that it has reaped, or 0 if that is unknown. See
	 * read_zombie().
	 */
	uint64_t reaped_faults;
	/* children.missed_victims when reaped_faults was worked out. */
	uint64_t missed_victims;

	/* The rest describes the present hold, or the last one. */
	pid_t attempt;
	/* True if the attempt has left the list, but is not a zombie yet. */
	bool attempt_is_exiting;
	bool attempt_is_bare_fork; /* true if it never called exec */
	char command[PROC_NAME_SIZE]; /* the name for messages */
	struct pidlist other_children; /* those that were alive at the freeze */
	int64_t until_ms; /* the end of the gap */
};

struct retries {
	const struct step *step;
	const struct storm_rule *rule;
	struct holder *holder;
	int exit_fd; /* an epoll set of the children's pidfds */
	struct retries_summary summary; /* the fields that outlast a loop */
	size_t parent_count;
	struct parent parents[PARENTS_MAX];
	struct children children;
};

int retries_create(struct retries **retries, const struct step *step,
		   const struct storm_rule *rule, struct holder *holder,
		   const struct pidlist *known)
{
	struct retries *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->step = step;
	made->rule = rule;
	made->holder = holder;
	/* If this fails, an exit is merely noticed at the next scan. */
	made->exit_fd = epoll_create1(EPOLL_CLOEXEC);
	for (size_t i = 0; i < known->count; i++)
		pidlist_add(&made->children.listed, known->pids[i]);
	*retries = made;
	return 0;
}

void retries_destroy(struct retries *retries)
{
	if (!retries)
		return;
	for (size_t i = 0; i < retries->parent_count; i++)
		pidlist_clear(&retries->parents[i].other_children);
	children_clear(&retries->children);
	release_fd(&retries->exit_fd);
	free(retries);
}

struct children *retries_children(struct retries *retries)
{
	return &retries->children;
}

int retries_exit_fd(const struct retries *retries)
{
	return retries->exit_fd;
}

void retries_take_exits(struct retries *retries, int64_t now_ms)
{
	struct epoll_event unused;

	while (epoll_wait(retries->exit_fd, &unused, 1, 0) > 0)
		retries->summary.changed_ms = now_ms;
}

static struct parent *find_parent(struct retries *retries, pid_t pid)
{
	for (size_t i = 0; i < retries->parent_count; i++)
		if (retries->parents[i].pid == pid)
			return &retries->parents[i];
	return NULL;
}

static void let_go(struct retries *retries, struct parent *parent)
{
	if (parent->state == PARENT_FREE)
		return;
	holder_release(retries->holder, parent->pid);
	pidlist_clear(&parent->other_children);
	parent->state = PARENT_FREE;
	retries->summary.changed_ms = clock_now_ms();
}

static void end_loop(struct retries *retries, struct parent *parent)
{
	loop_end(&parent->loop);
	parent->statuses_read = 0;
	parent->reaped_faults = 0;
	let_go(retries, parent);
}

void retries_look(struct retries *retries, int64_t now_ms)
{
	scoped_pidlist struct pidlist list = { 0 };
	bool has_all = false;

	if (stepcg_processes(retries->step->cg, REACH_JOB, &list) >= 0)
		has_all = children_update(&retries->children, &list, now_ms);
	/*
	 * If children may have been missed, one of them may have been a
	 * success. No loop's proof stands then.
	 */
	if (!has_all)
		for (size_t i = 0; i < retries->parent_count; i++)
			end_loop(retries, &retries->parents[i]);
}

/*
 * Whether a child that is now a zombie took the name of the loop's victims
 * after its command was last read. It has then run the loop's program unseen.
 */
static bool became_retry_unread(const struct parent *parent,
				const struct step_child *child)
{
	struct proc_status status;

	return strcmp(child->name, parent->command) != 0 &&
	       proc_status_read(child->pid, &status) == 0 &&
	       !strcmp(status.name, parent->command);
}

/*
 * Read the exit status of a frozen parent's attempt. Returns -EAGAIN until the
 * attempt is a zombie.
 *
 * This also looks for a success that no scan has seen, since a bare fork (a
 * child that does not exec) can be over very fast. The kernel adds the page
 * faults of each reaped child to a total in its parent. If that total is not
 * what the last attempt should have made it, the parent has reaped another
 * child in between. That proves nothing if the step has also had a victim that
 * no scan saw, because the other child may have been that victim.
 */
static int read_zombie(const struct retries *retries, struct parent *parent,
		       struct step_child *child)
{
	struct attempt *attempt = &child->attempt;
	struct proc_stat zombie = { 0 };
	struct proc_stat stat = { 0 };
	int rc;

	if (command_program(child->pid))
		return -EAGAIN;
	rc = proc_stat_read(child->pid, &zombie);
	if (rc == 0 && !zombie.is_zombie)
		return -EAGAIN;
	if (rc == 0)
		rc = proc_stat_read(parent->pid, &stat);
	if (rc < 0)
		return rc;
	parent->statuses_read++;
	parent->attempt_is_bare_fork = zombie.is_bare_fork;
	attempt->has_status = true;
	attempt->wait_status = zombie.wait_status;
	/* A success can be too quick for its command to be read. */
	if (!zombie.wait_status && became_retry_unread(parent, child))
		attempt->command = parent->loop.command;
	attempt->may_follow_success =
		zombie.is_bare_fork && parent->reaped_faults &&
		parent->missed_victims == retries->children.missed_victims &&
		parent->reaped_faults != stat.reaped_faults;
	parent->missed_victims = retries->children.missed_victims;
	parent->reaped_faults =
		stat.reaped_faults + zombie.own_faults + zombie.reaped_faults;
	return 0;
}

static void note_slowed(struct retries *retries, const struct parent *parent)
{
	struct retries_summary *summary = &retries->summary;

	text_copy(summary->slowed, sizeof(summary->slowed), parent->command);
	summary->slowed_is_srun = parent->runs_srun;
	summary->slowed_failures = parent->loop.failures;
}

/* Make a frozen parent wait out the gap after this child, if one is due. */
static void start_gap(struct retries *retries, struct parent *parent,
		      const struct step_child *child)
{
	const struct storm_rule *rule = retries->rule;

	/*
	 * A loop of bare forks gets no gap at its first freeze. It takes two
	 * statuses for read_zombie() to rule out unseen successes.
	 */
	if (parent->attempt_is_bare_fork && parent->statuses_read < 2)
		return;
	parent->until_ms =
		child->born_ms + loop_take_gap_ms(&parent->loop, rule->rounds,
						  storm_longest_gap_ms(rule));
	if (parent->until_ms <= clock_now_ms())
		return;
	parent->state = PARENT_WAITING;
	holder_count(retries->holder, parent->pid, parent->command);
}

/*
 * Keep what the messages need to know of a failed attempt. Under Enforce=no,
 * also note that the loop would have been slowed.
 */
static void note_failure(struct retries *retries, struct parent *parent,
			 const struct step_child *child)
{
	parent->runs_srun = child->attempt.kill == KILL_OF_STEP;
	text_copy(parent->command, sizeof(parent->command),
		  *child->victim_name ? child->victim_name : child->name);
	if (!step_enforces(retries->step) && step_can_hold(retries->step) &&
	    parent->loop.failures > retries->rule->rounds)
		note_slowed(retries, parent);
}

/*
 * Whether the child was killed before its command could be read, and has the
 * name of the loop's victims.
 */
static bool is_unread_retry(const struct parent *parent,
			    const struct step_child *child)
{
	return child->attempt.kill == KILL_SELF && !child->attempt.command &&
	       !strcmp(child->name, parent->command);
}

static void log_attempt(const struct retries *retries,
			const struct parent *parent,
			const struct step_child *child)
{
	static const char *const kills[] = {
		[KILL_NONE] = "no kill",
		[KILL_UNNAMED] = "a kill in the step",
		[KILL_OF_STEP] = "a kill in its step",
		[KILL_BELOW] = "a kill below it",
		[KILL_SELF] = "killed",
	};
	const struct attempt *attempt = &child->attempt;

	report_log(retries->step->reporter, REPORT_DEBUG,
		   "%s (pid %d) ran for %s, %s, %s; its parent %d has %u "
		   "failures and %u doubts",
		   child->name, child->pid, span_word(attempt->ran_ms).str,
		   attempt->was_waited_for ? "awaited" : "not seen awaited",
		   kills[attempt->kill], parent->pid, parent->loop.failures,
		   parent->loop.doubts);
}

static bool is_frozen_for(const struct parent *parent,
			  const struct step_child *child)
{
	return parent && parent->state == PARENT_FROZEN &&
	       parent->attempt == child->pid;
}

/*
 * Add a child that has ended, or has run for long, to its parent's loop. A
 * process gets its entry among the parents at the first child that it waited
 * for and that had a kill.
 */
static void judge(struct retries *retries, struct step_child *child)
{
	struct parent *parent = find_parent(retries, child->parent);
	const bool was_frozen = is_frozen_for(parent, child);
	const struct attempt *attempt = &child->attempt;
	const uint32_t rounds = retries->rule->rounds;
	bool gap_is_due = false;

	if (!parent && attempt->kill && attempt->was_waited_for &&
	    retries->parent_count < PARENTS_MAX) {
		parent = &retries->parents[retries->parent_count++];
		*parent = (struct parent){ .pid = child->parent };
	}
	if (!parent)
		return;
	/* This child's page faults were not read, so the total is unknown. */
	if (!was_frozen && (attempt->command || attempt->kill))
		parent->reaped_faults = 0;
	if (attempt->kill)
		parent->judged_ms = clock_now_ms();
	if (!was_frozen)
		loop_note_escape(&parent->loop, rounds, attempt);
	if (loop_add_attempt(&parent->loop, attempt)) {
		note_failure(retries, parent, child);
		gap_is_due = was_frozen;
	} else if (was_frozen && is_unread_retry(parent, child)) {
		gap_is_due = loop_add_unread(&parent->loop, rounds);
	}
	if (gap_is_due)
		start_gap(retries, parent, child);
	log_attempt(retries, parent, child);
	if (!loop_has_begun(&parent->loop))
		end_loop(retries, parent);
	else if (was_frozen && parent->state != PARENT_WAITING)
		let_go(retries, parent);
}

/*
 * Whether enough is known of a child to judge it. A living child is judged once
 * it has run for ATTEMPT_LONG_MS. One that has gone must wait for its exit
 * status, if its parent is frozen for it, and for the news of any kill. A
 * status of 0 needs no such news, so the parent of a success is let go at once.
 *
 * If the parent is frozen, this also stores the exit status in child->attempt.
 */
static bool can_be_judged(struct retries *retries, struct step_child *child,
			  int64_t kills_known_ms)
{
	const struct attempt *attempt = &child->attempt;
	struct parent *parent;

	if (!child->gone_ms)
		return attempt->ran_ms >= ATTEMPT_LONG_MS;
	parent = find_parent(retries, child->parent);
	if (is_frozen_for(parent, child) && !attempt->has_status) {
		parent->attempt_is_exiting =
			read_zombie(retries, parent, child) == -EAGAIN;
		if (parent->attempt_is_exiting)
			return false;
	}
	return child->gone_ms < kills_known_ms ||
	       (attempt->has_status && !attempt->wait_status);
}

static void judge_all(struct retries *retries, int64_t kills_known_ms)
{
	struct children *children = &retries->children;

	for (size_t i = 0; i < children->count;) {
		struct step_child *child = &children->all[i];

		if (can_be_judged(retries, child, kills_known_ms)) {
			judge(retries, child);
			children_drop(children, child);
		} else {
			i++;
		}
	}
}

/*
 * Whether a child is, or may be, an attempt of the parent's loop. As a rule it
 * must have the loop's command. But an attempt can die so soon after its exec
 * that there is no time left for the freeze. Once that has happened, any child
 * will do that has only just begun, or that has gone and is yet to be judged.
 */
static bool may_be_attempt(const struct parent *parent,
			   const struct step_child *child)
{
	const struct attempt *attempt = &child->attempt;

	if (attempt->command == parent->loop.command)
		return true;
	return parent->loop.has_escaped && !attempt->is_sleep &&
	       (attempt->ran_ms < CHILD_TRIVIAL_MS || child->gone_ms);
}

/*
 * Whether a parent is to stay frozen for its attempt. It is not if the child
 * has turned out to be no attempt, has been stopped, or has run for long.
 *
 * An attempt that has left the list keeps its parent frozen until it is judged,
 * for HOLD_LEASE_MS at most. That limit does not apply while the attempt is
 * still exiting. Newer kernels leave a process off the list while it frees its
 * memory, which can take seconds.
 */
static bool attempt_goes_on(struct retries *retries,
			    const struct parent *parent, int64_t now_ms)
{
	const struct step_child *child =
		children_find(&retries->children, parent->attempt);

	if (!child || !may_be_attempt(parent, child) || child->is_stopped ||
	    now_ms >= child->born_ms + ATTEMPT_LONG_MS)
		return false;
	return !child->gone_ms || parent->attempt_is_exiting ||
	       now_ms < child->gone_ms + HOLD_LEASE_MS;
}

/* Whether another child of a held parent has exited, which it must hear of. */
static bool has_lost_other_child(const struct retries *retries,
				 const struct parent *parent)
{
	const struct pidlist *others = &parent->other_children;

	for (size_t i = 0; i < others->count; i++)
		if (!pidlist_has(&retries->children.listed, others->pids[i]))
			return true;
	return false;
}

/* Extend a parent's hold. Returns false if the parent is to be let go. */
static bool renew_hold(struct retries *retries, const struct parent *parent,
		       int64_t now_ms)
{
	int64_t until_ms = now_ms + HOLD_LEASE_MS;

	if (parent->state == PARENT_WAITING)
		until_ms = MIN(parent->until_ms, until_ms);
	else if (!attempt_goes_on(retries, parent, now_ms))
		return false;
	return holder_extend(retries->holder, parent->pid, until_ms);
}

/*
 * Renew a parent's hold if there is still a reason for it, and otherwise let
 * go. A hold is given for HOLD_LEASE_MS at most, so that it ends by itself if
 * this thread blocks.
 */
static void renew_or_let_go(struct retries *retries, struct parent *parent,
			    int64_t now_ms)
{
	const bool is_waiting = parent->state == PARENT_WAITING;

	if (has_lost_other_child(retries, parent)) {
		end_loop(retries, parent);
	} else if (is_waiting && now_ms >= parent->until_ms) {
		note_slowed(retries, parent);
		parent->judged_ms = now_ms;
		let_go(retries, parent);
	} else if (!renew_hold(retries, parent, now_ms)) {
		let_go(retries, parent);
	}
}

/*
 * Whether the attempt is still alive. The job is at its limit when this is
 * asked, so a pidfd is preferred, which answers without allocating memory.
 */
static bool attempt_lives(struct retries *retries, const struct parent *parent)
{
	const struct step_child *child =
		children_find(&retries->children, parent->attempt);

	return child && child->exit_fd >= 0 ?
		       !pidfd_has_exited(child->exit_fd) :
		       command_program(parent->attempt) != 0;
}

void retries_renew(struct retries *retries, int64_t now_ms)
{
	for (size_t i = 0; i < retries->parent_count; i++) {
		struct parent *parent = &retries->parents[i];

		if (parent->state != PARENT_FREE &&
		    !parent->other_children.count &&
		    (parent->state == PARENT_WAITING ||
		     attempt_lives(retries, parent)))
			renew_or_let_go(retries, parent, now_ms);
	}
}

/*
 * Renew or end each hold. Forget the parents that have exited, and those that
 * have been idle for LOOP_LIFE_MS.
 */
static void review_parents(struct retries *retries)
{
	const int64_t now_ms = clock_now_ms();

	for (size_t i = retries->parent_count; i--;) {
		struct parent *parent = &retries->parents[i];

		if (parent->state != PARENT_FREE)
			renew_or_let_go(retries, parent, now_ms);
		if (pidlist_has(&retries->children.listed, parent->pid) &&
		    (parent->state != PARENT_FREE ||
		     now_ms < parent->judged_ms + LOOP_LIFE_MS))
			continue;
		let_go(retries, parent);
		*parent = retries->parents[--retries->parent_count];
	}
}

/* Freeze a parent, if it is waiting for this child and may be held. */
static void freeze(struct retries *retries, struct parent *parent,
		   struct step_child *child)
{
	struct children *children = &retries->children;
	int64_t since_ms;

	if (!children_is_awaited(children, child, NULL))
		return;
	if (!waiter_freeze(retries->step, retries->holder, parent->pid,
			   child->own_pid, clock_now_ms() + HOLD_LEASE_MS))
		return;
	since_ms = clock_now_ms();
	child->attempt.was_waited_for = true;
	/*
	 * Check again. The parent may have been frozen on its way out of the
	 * wait, with the child already reaped.
	 */
	if (children_is_awaited(children, child, &parent->other_children)) {
		parent->state = PARENT_FROZEN;
		parent->attempt = child->pid;
		parent->attempt_is_exiting = false;
		parent->attempt_is_bare_fork = false;
		return;
	}
	pidlist_clear(&parent->other_children);
	waiter_undo_freeze(retries->step, retries->holder, parent->pid,
			   since_ms);
}

/*
 * Have the child's exit wake the monitor for a scan. A loop starts its next
 * attempt as soon as the last attempt, or a sleep, has exited.
 */
static void watch_exit(struct retries *retries, struct step_child *child)
{
	struct epoll_event once = { .events = EPOLLIN | EPOLLONESHOT };

	/* Any other errno means that an earlier try has failed. */
	if (child->exit_fd != -EBADF)
		return;
	retries->summary.changed_ms = clock_now_ms();
	child->exit_fd = pidfd_watch(child->pid);
	if (child->exit_fd >= 0)
		epoll_ctl(retries->exit_fd, EPOLL_CTL_ADD, child->exit_fd,
			  &once);
}

void retries_act(struct retries *retries, int64_t kills_known_ms)
{
	struct children *children = &retries->children;

	judge_all(retries, kills_known_ms);
	review_parents(retries);
	for (size_t i = 0; i < children->count; i++) {
		struct step_child *child = &children->all[i];
		struct parent *parent = find_parent(retries, child->parent);

		if (!parent || child->gone_ms || !loop_has_begun(&parent->loop))
			continue;
		if (child->attempt.is_sleep || may_be_attempt(parent, child))
			watch_exit(retries, child);
		if (retries->holder && parent->state == PARENT_FREE &&
		    !child->is_stopped && may_be_attempt(parent, child) &&
		    loop_wants_freeze(&parent->loop, retries->rule->rounds))
			freeze(retries, parent, child);
	}
}

struct retries_summary retries_summarize(const struct retries *retries)
{
	struct retries_summary summary = retries->summary;
	bool any_is_busy = false;

	summary.due_ms = NEVER_MS;
	for (size_t i = 0; i < retries->parent_count; i++) {
		const struct parent *parent = &retries->parents[i];
		const struct retry_loop *loop = &parent->loop;

		if (!parent->runs_srun)
			summary.most_failures =
				MAX(summary.most_failures, loop->failures);
		if (loop->failures + (retries->holder ? loop->doubts : 0) > 1)
			summary.may_slow_soon = true;
		if (parent->state == PARENT_WAITING)
			summary.due_ms = MIN(summary.due_ms, parent->until_ms);
		else if (loop_has_begun(loop))
			any_is_busy = true;
	}
	summary.all_are_waiting = summary.due_ms != NEVER_MS && !any_is_busy;
	return summary;
}
