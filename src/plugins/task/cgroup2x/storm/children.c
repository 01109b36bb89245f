/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of the processes that a step starts during a watch. */
#include "plugins/task/cgroup2x/storm/children.h"

#include <string.h>

#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "plugins/task/cgroup2x/storm/waiter.h"

void children_clear(struct children *children)
{
	while (children->count)
		children_drop(children, &children->all[children->count - 1]);
	pidlist_clear(&children->listed);
}

struct step_child *children_find(struct children *children, pid_t pid)
{
	for (size_t i = children->count; i--;)
		if (children->all[i].pid == pid)
			return &children->all[i];
	return NULL;
}

void children_drop(struct children *children, struct step_child *child)
{
	const struct step_child *last = children->all + --children->count;

	release_fd(&child->exit_fd);
	memmove(child, child + 1, (size_t)(last - child) * sizeof(*child));
}

/*
 * The child's parent, if that is in the table too. It must stand before the
 * child, or a reused pid could make a walk up the ancestors go round for ever.
 */
static struct step_child *parent_of(struct children *children,
				    const struct step_child *child)
{
	struct step_child *parent = children_find(children, child->parent);

	return parent && parent < child ? parent : NULL;
}

/* Find the older sibling whose stdout is the pipe on this child's stdin. */
static void find_upstream(const struct children *children,
			  struct step_child *child)
{
	const uint64_t pipe = child->command.input_pipe;

	for (const struct step_child *older = children->all;
	     pipe && older < child; older++)
		if (older->parent == child->parent &&
		    older->command.output_pipe == pipe)
			child->upstream = older->pid;
}

bool children_is_awaited(struct children *children,
			 const struct step_child *child, struct pidlist *older)
{
	scoped_pidlist struct pidlist siblings = { 0 };
	size_t at = 0;

	if (!pidlist_has(&children->listed, child->parent) ||
	    !waiter_is_ready(child->parent, child->own_pid) ||
	    proc_children(child->parent, &siblings) < 0)
		return false;
	/* The kernel lists a process's children oldest first. */
	for (; at < siblings.count && siblings.pids[at] != child->pid; at++)
		if (older &&
		    pidlist_has(&children->listed, siblings.pids[at]) &&
		    pidlist_add(older, siblings.pids[at]) < 0)
			return false;
	if (at == siblings.count)
		return false;
	while (++at < siblings.count) {
		const struct step_child *younger =
			children_find(children, siblings.pids[at]);

		if (!younger || !younger->upstream)
			return false;
	}
	return true;
}

/*
 * Read the child's command if that is due, and return whether it was read.
 *
 * Between fork and exec a child has its parent's command, and later it may
 * change its working directory. So the command is read again after each change
 * of program or name, and whenever the child's age has doubled. To read it more
 * often would risk a second OOM kill: see proc_has_memory().
 */
static bool read_if_due(struct step_child *child, int64_t now_ms)
{
	const uint64_t program = command_program(child->pid);
	struct proc_status status;

	if (!program ||
	    (program == child->program && now_ms < child->read_due_ms))
		return false;
	child->read_due_ms = now_ms + (now_ms - child->born_ms);
	child->program = program;
	if (proc_status_read(child->pid, &status) < 0 ||
	    command_read(child->pid, &child->command) < 0)
		return false;
	child->is_stopped = status.state == 'T';
	child->attempt.command = child->command.hash;
	child->attempt.is_sleep = !strcmp(status.name, "sleep");
	text_copy(child->name, sizeof(child->name), status.name);
	return true;
}

/*
 * If this child is real work that began after a victim, set went_on in the
 * ancestors that the two share. Such a wrapper may be falling back to a method
 * that needs less memory, so its kill does not show that it fails.
 */
static void note_work_after_victim(struct children *children,
				   const struct step_child *child)
{
	const struct attempt *attempt = &child->attempt;

	if (attempt->ran_ms < CHILD_TRIVIAL_MS || attempt->is_sleep ||
	    child->upstream)
		return;
	for (struct step_child *above = parent_of(children, child); above;
	     above = parent_of(children, above))
		if (above->victim_born_ms &&
		    child->born_ms > above->victim_born_ms)
			above->attempt.went_on = true;
}

/* The time to give a birth or an exit: halfway since the last update. */
static int64_t between_updates_ms(const struct children *children,
				  int64_t now_ms)
{
	return children->listed_ms ? (children->listed_ms + now_ms) / 2 :
				     now_ms;
}

/* Add the processes that are new in list. False if the table is full. */
static bool add_new(struct children *children, const struct pidlist *list,
		    int64_t now_ms)
{
	for (size_t i = 0; i < list->count; i++) {
		struct proc_status status;
		struct step_child *child;

		if (pidlist_has(&children->listed, list->pids[i]))
			continue;
		if (children->count == CHILDREN_MAX)
			return false;
		/*
		 * Skip a process that is dying when it is first seen. Its kill
		 * may have been dealt with already, and it would then pass for
		 * a success.
		 */
		if (proc_status_read(list->pids[i], &status) < 0 ||
		    proc_is_dying(&status))
			continue;
		child = &children->all[children->count++];
		*child = (struct step_child){
			.pid = list->pids[i],
			.own_pid = status.own_pid,
			.parent = status.parent,
			.exit_fd = -EBADF,
			.born_ms = between_updates_ms(children, now_ms),
			.attempt.is_sleep = !strcmp(status.name, "sleep"),
		};
	}
	return true;
}

/* Update the facts of a child that was alive at the last update. */
static void follow(struct children *children, struct step_child *child,
		   int64_t now_ms)
{
	struct attempt *attempt = &child->attempt;
	bool was_read;

	if (!pidlist_has(&children->listed, child->pid)) {
		child->gone_ms = now_ms;
		attempt->ran_ms =
			between_updates_ms(children, now_ms) - child->born_ms;
		return;
	}
	attempt->ran_ms = now_ms - child->born_ms;
	was_read = read_if_due(child, now_ms);
	if (was_read && !attempt->was_waited_for && !attempt->is_sleep)
		attempt->was_waited_for =
			children_is_awaited(children, child, NULL);
	if (!child->upstream)
		find_upstream(children, child);
	note_work_after_victim(children, child);
}

bool children_update(struct children *children, struct pidlist *list,
		     int64_t now_ms)
{
	const bool has_all = add_new(children, list, now_ms);

	pidlist_clear(&children->listed);
	children->listed = *list;
	*list = (struct pidlist){ 0 };
	/*
	 * Go from the youngest to the oldest. The head of a pipeline counts as
	 * awaited only once the later parts are known to belong to it.
	 */
	for (size_t i = children->count; i--;)
		if (!children->all[i].gone_ms)
			follow(children, &children->all[i], now_ms);
	children->listed_ms = now_ms;
	return has_all;
}

/* Tie a kill to the child. Of several ties, the strongest is kept. */
static void link_kill(struct step_child *child, enum kill_link link)
{
	child->attempt.kill = MAX(child->attempt.kill, link);
	child->attempt.went_on = false;
}

/* Tie a kill to victim, and to each of its ancestors in the table. */
static void link_upwards(struct children *children, struct step_child *victim,
			 enum kill_link link, int64_t victim_born_ms)
{
	for (struct step_child *child = victim; child;
	     child = parent_of(children, child)) {
		link_kill(child, link);
		child->victim_born_ms = victim_born_ms;
		text_copy(child->victim_name, PROC_NAME_SIZE, victim->name);
	}
}

/*
 * Mark the children that read from a victim through a pipeline. They end
 * because the victim has, so their end is no sign of progress.
 */
static void mark_downstream(struct children *children)
{
	for (size_t i = 0; i < children->count; i++) {
		struct step_child *child = &children->all[i];
		const struct step_child *upstream =
			child->upstream ?
				children_find(children, child->upstream) :
				NULL;

		if (upstream && (upstream->attempt.kill != KILL_NONE ||
				 upstream->attempt.is_fed_by_victim))
			child->attempt.is_fed_by_victim = true;
	}
}

void children_add_victim(struct children *children, pid_t pid, const char *name)
{
	struct step_child *victim = pid ? children_find(children, pid) : NULL;

	if (victim) {
		/*
		 * If the log has another name, the victim has run another
		 * program since it was last read. Its command is then unknown.
		 */
		if (strcmp(victim->name, name) != 0)
			victim->attempt.command = 0;
		text_copy(victim->name, sizeof(victim->name), name);
		link_upwards(children, victim, KILL_BELOW, victim->born_ms);
		link_kill(victim, KILL_SELF);
	} else if (!pidlist_has(&children->listed, pid)) {
		if (pid)
			children->missed_victims++;
		/*
		 * The victim has no name, or came and went between two updates.
		 * It could belong to any child.
		 */
		for (size_t i = 0; i < children->count; i++)
			if (children->all[i].attempt.kill == KILL_NONE)
				link_kill(&children->all[i], KILL_UNNAMED);
	}
	mark_downstream(children);
}

/* Whether the child is an srun, and not the helper that each srun forks. */
static bool is_srun(struct children *children, const struct step_child *child)
{
	const struct step_child *parent = parent_of(children, child);

	return !strcmp(child->name, "srun") &&
	       !(parent && !strcmp(parent->name, "srun"));
}

/*
 * Nothing says which srun has started a step. So the step is counted for every
 * srun in the table, and an srun with a count of exactly 1 is taken to own it.
 */
void children_add_step(struct children *children, uint32_t step_id)
{
	size_t without_step = 0;

	for (size_t i = 0; i < children->count; i++)
		if (is_srun(children, &children->all[i]) &&
		    !children->all[i].steps)
			without_step++;
	for (size_t i = 0; i < children->count; i++) {
		struct step_child *child = &children->all[i];

		if (!is_srun(children, child))
			continue;
		/*
		 * If several sruns have no step yet, this one could be any
		 * one's. Adding 2 keeps all of them from owning a step.
		 */
		child->steps += without_step > 1 ? 2 : 1;
		child->step_id = step_id;
	}
}

void children_add_killed_step(struct children *children, uint32_t step_id,
			      int64_t now_ms)
{
	for (size_t i = 0; i < children->count; i++)
		if (children->all[i].steps == 1 &&
		    children->all[i].step_id == step_id)
			link_upwards(children, &children->all[i], KILL_OF_STEP,
				     now_ms);
	mark_downstream(children);
}
