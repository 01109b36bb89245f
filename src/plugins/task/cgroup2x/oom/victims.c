/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting names to the kills that the step's counter shows. */
#include "plugins/task/cgroup2x/oom/victims.h"

#include <string.h>

#include "common/util/clock.h"
#include "common/util/text.h"
#include "common/util/thresholds.h"
#include "plugins/task/cgroup2x/oom/thresholds.h"

enum owner {
	OURS,
	THEIRS,
	DOUBTFUL
};

void victims_open(struct victims *victims, const struct stepcg *cg,
		  bool killed_as_group)
{
	victims->cg = cg;
	victims->killed_as_group = killed_as_group;
	victims->has_own_pids = proc_has_own_pids();
	victims->has_own_paths = proc_has_own_cgroup_paths();
	victims->log_fd = kmsg_open();
	pthread_mutex_init(&victims->lock, NULL);
}

void victims_close(struct victims *victims)
{
	release_fd(&victims->log_fd);
	pthread_mutex_destroy(&victims->lock);
}

void victims_expect(struct victims *victims, uint64_t kills,
		    const struct pidlist *known)
{
	victims->wanted = kills;
	victims->began_ms = clock_now_ms();
	victims->known = known;
	victims->doubtful_count = 0;
}

/*
 * Wait until a victim has freed its memory. To read its "status" or "stat"
 * before that can cause another kill: see proc_has_memory().
 */
static void let_exit(const struct victims *victims, int proc_fd)
{
	while (proc_has_memory(proc_fd) &&
	       clock_now_ms() < victims->began_ms + VICTIM_WAIT_MS)
		clock_sleep_ms(EXIT_POLL_MS);
}

/*
 * If a cgroup path from the log is the step's or lies below it, return what
 * follows the step's part. Otherwise return NULL. In a cgroup namespace we know
 * only the end of the step's path, so it may match anywhere.
 */
static const char *below_step(const struct victims *victims, const char *path)
{
	const char *step = victims->cg->proc_path;

	if (victims->has_own_paths)
		path = strstr(path, step);
	return path && path_is_within(path, step) ? path + strlen(step) : NULL;
}

/*
 * Whose kill a record is. The victim's cgroup in the record decides that. If
 * the record has none, the victim is looked up in /proc, and among the
 * processes that were recently in the step.
 */
static enum owner owner_of(const struct victims *victims,
			   const struct kmsg_kill *kill)
{
	scoped_close int proc_fd = -EBADF;
	struct proc_status status;
	int in_step;

	if (*kill->cgroup && !below_step(victims, kill->cgroup))
		return THEIRS;
	if (victims->has_own_pids)
		return *kill->cgroup ? OURS : DOUBTFUL;
	proc_fd = proc_open(kill->pid);
	if (*kill->cgroup) {
		let_exit(victims, proc_fd);
		return OURS;
	}
	/* Ask before the wait too, since the victim may be reaped during it. */
	in_step = stepcg_holds_thread(victims->cg, proc_fd);
	let_exit(victims, proc_fd);
	/* If the process is not dying, the record is old and its pid reused. */
	if (proc_status_at(proc_fd, &status) == 0 && !proc_is_dying(&status))
		return THEIRS;
	if (in_step > 0 || stepcg_holds(victims->cg, proc_fd) > 0 ||
	    pidlist_has(victims->known, kill->pid))
		return OURS;
	/*
	 * Only on v2 does another cgroup prove that the victim is not ours. v1
	 * shows every exiting process in the root cgroup.
	 */
	if (victims->cg->hierarchy == HIERARCHY_V2 && in_step == 0)
		return THEIRS;
	return DOUBTFUL;
}

static void keep_doubtful(struct victims *victims, const struct kmsg_kill *kill)
{
	struct kmsg_kill *kept = victims->doubtful;

	while (victims->doubtful_count &&
	       (victims->doubtful_count == VICTIMS_DOUBTFUL ||
		kept[0].time_ms + VICTIM_SAME_TIME_MS < kill->time_ms))
		memmove(kept, kept + 1,
			--victims->doubtful_count * sizeof(*kept));
	kept[victims->doubtful_count++] = *kill;
}

/* Find one victim that is ours, or failing that a doubtful one. */
static bool find_victim(struct victims *victims, struct kmsg_kill *victim)
{
	for (;;) {
		int64_t waited_ms;

		while (kmsg_next(victims->log_fd, &victims->parser, victim)) {
			enum owner owner = owner_of(victims, victim);

			if (owner == OURS)
				return true;
			if (owner == DOUBTFUL)
				keep_doubtful(victims, victim);
		}
		waited_ms = clock_now_ms() - victims->began_ms;
		if (waited_ms >= VICTIM_DOUBT_MS &&
		    victims->doubtful_count >= victims->wanted) {
			/* With too many, nothing tells which are ours. */
			if (victims->doubtful_count > victims->wanted)
				return false;
			*victim = victims->doubtful[--victims->doubtful_count];
			return true;
		}
		if (waited_ms >= VICTIM_WAIT_MS)
			return false;
		clock_sleep_ms(EXIT_POLL_MS);
	}
}

static bool has_pid(const struct victims *victims, pid_t pid)
{
	for (size_t i = 0; i < MIN(victims->named, VICTIMS_KEPT); i++)
		if (victims->pids[i] == pid)
			return true;
	return false;
}

/*
 * Add pid to the named victims. If a kill of the whole group has named it
 * before, count the repeat instead, and return false.
 */
static bool remember(struct victims *victims, pid_t pid)
{
	bool is_repeat;

	pthread_mutex_lock(&victims->lock);
	is_repeat = victims->killed_as_group && has_pid(victims, pid);
	if (is_repeat)
		victims->twice++;
	else
		victims->pids[victims->named++ % VICTIMS_KEPT] = pid;
	pthread_mutex_unlock(&victims->lock);
	return !is_repeat;
}

/*
 * Whether the limit in the record is that of a cgroup above the job. The job's
 * cgroup is the parent of the step's. So the limit is above the job if the path
 * from it down to the step has two parts or more.
 */
static bool is_above_job(const struct victims *victims,
			 const struct kmsg_kill *kill)
{
	const char *end = below_step(victims, kill->cgroup);
	const char *below = text_after(kill->cgroup, kill->limit);

	return *kill->limit && end && text_starts(below, "/") && below < end &&
	       memchr(below + 1, '/', (size_t)(end - below - 1));
}

bool victims_next(struct victims *victims, struct kmsg_kill *victim)
{
	while (victims->wanted && victims->log_fd >= 0 &&
	       find_victim(victims, victim)) {
		victims->wanted--;
		if (is_above_job(victims, victim))
			victim->origin = ORIGIN_ABOVE;
		if (remember(victims, victim->pid))
			return true;
	}
	return false;
}

uint64_t victims_give_up(struct victims *victims)
{
	uint64_t missing = victims->wanted;

	victims->wanted = 0;
	return missing;
}

enum was_victim victims_include(struct victims *victims, pid_t pid,
				uint64_t kills)
{
	enum was_victim answer = VICTIM_NO;

	pthread_mutex_lock(&victims->lock);
	if (victims->has_own_pids)
		answer = kills ? VICTIM_MAYBE : VICTIM_NO;
	else if (has_pid(victims, pid))
		answer = VICTIM_YES;
	else if (kills > MIN(victims->named, VICTIMS_KEPT) + victims->twice)
		answer = VICTIM_MAYBE;
	pthread_mutex_unlock(&victims->lock);
	return answer;
}

uint64_t victims_counted_twice(struct victims *victims)
{
	uint64_t twice;

	pthread_mutex_lock(&victims->lock);
	twice = victims->twice;
	pthread_mutex_unlock(&victims->lock);
	return twice;
}
