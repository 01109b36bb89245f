/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Putting names to the kills that the step's counter shows.
 *
 * The kernel log has the kills of every job on the node, and does not always
 * give the victim's cgroup. A record that cannot be tied to this step or to
 * another is "doubtful". Doubtful records are used only if there are exactly as
 * many of them as there are kills without a name.
 *
 * A search is victims_expect(), then victims_next() until it returns false, and
 * then victims_give_up(). Only the monitor searches.
 */
#ifndef CGROUP2X_TASK_OOM_VICTIMS_H
#define CGROUP2X_TASK_OOM_VICTIMS_H

#include <pthread.h>

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"

/* The pids of this many victims are remembered, for victims_include(). */
#define VICTIMS_KEPT 256

/* A search keeps this many doubtful records, and drops the oldest. */
#define VICTIMS_DOUBTFUL 8

struct victims {
	const struct stepcg *cg;
	bool killed_as_group;
	/* True in a pid namespace, where the log's pids are not ours. */
	bool has_own_pids;
	/* True in a cgroup namespace, where the log's paths are not ours. */
	bool has_own_paths;
	int log_fd; /* negative if the log cannot be read */
	struct kmsg_parser parser;

	/* The search that is under way. */
	uint64_t wanted; /* kills that have no name yet */
	int64_t began_ms;
	const struct pidlist *known;
	struct kmsg_kill doubtful[VICTIMS_DOUBTFUL];
	size_t doubtful_count;

	/* The lock covers the rest, which Slurm's hooks read too. */
	pthread_mutex_t lock;
	pid_t pids[VICTIMS_KEPT]; /* a ring of the latest victims */
	uint64_t named; /* how many victims have been named in all */
	uint64_t twice; /* see victims_counted_twice() */
};

/*
 * Open the kernel log for a zeroed struct. killed_as_group says that the step
 * ends at its first kill. Without the log, no search finds anything.
 */
void victims_open(struct victims *victims, const struct stepcg *cg,
		  bool killed_as_group);
void victims_close(struct victims *victims);

/*
 * Begin a search for the victims of so many kills. known is a sorted list of
 * processes that were recently in the step, and must last until the search
 * ends.
 */
void victims_expect(struct victims *victims, uint64_t kills,
		    const struct pidlist *known);

/*
 * Find the next victim, or return false if there is no more to be found. This
 * waits for the log, which lags behind the counter, and for the victim to free
 * its memory. The waits of one search take VICTIM_WAIT_MS at most.
 */
bool victims_next(struct victims *victims, struct kmsg_kill *victim);

/* End the search, and return how many victims were not found. */
uint64_t victims_give_up(struct victims *victims);

/*
 * Whether pid was a victim. kills is the step's count of kills, which shows
 * whether any victim has no name. In a pid namespace, or for a victim before
 * the last VICTIMS_KEPT, the answer is VICTIM_MAYBE at best. Any thread may
 * call this and victims_counted_twice().
 */
enum was_victim victims_include(struct victims *victims, pid_t pid,
				uint64_t kills);

/*
 * By how much the kernel's counter is too high. Up to Linux 6.12 at least, a
 * kill of the whole group can count and log its first victim twice.
 */
uint64_t victims_counted_twice(struct victims *victims);

#endif
