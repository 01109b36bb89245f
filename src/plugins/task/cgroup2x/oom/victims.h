/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Putting names to the kills that the step's counter shows. The kernel log has
 * those of every job on the node, and not always the cgroup that tells whose.
 */
#ifndef CGROUP2X_TASK_OOM_VICTIMS_H
#define CGROUP2X_TASK_OOM_VICTIMS_H

#include <pthread.h>

#include "common/cgroup/stepcg.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"

#define VICTIMS_KEPT 256
#define VICTIMS_DOUBTFUL 8

struct victims {
	const struct stepcg *cg;
	bool killed_as_group;
	bool has_own_pids; /* and so not those of the log */
	bool has_own_paths;
	int log_fd;
	struct kmsg_parser parser;

	/* The search that is under way. */
	uint64_t wanted;
	int64_t began_ms;
	const struct pidlist *known;
	struct kmsg_kill doubtful[VICTIMS_DOUBTFUL];
	size_t doubtful_count;

	pthread_mutex_t lock; /* for the rest, which another thread reads */
	pid_t pids[VICTIMS_KEPT];
	uint64_t named;
	uint64_t twice;
};

void victims_open(struct victims *victims, const struct stepcg *cg,
		  bool killed_as_group);
void victims_close(struct victims *victims);

/* Begin a search. known has processes that were recently in the step. */
void victims_expect(struct victims *victims, uint64_t kills,
		    const struct pidlist *known);

/*
 * The next of them. Waits briefly for the log, which lags behind the counter,
 * and for the victim to let go of its memory.
 */
bool victims_next(struct victims *victims, struct kmsg_kill *victim);

/* End the search, and return how many were not found. */
uint64_t victims_give_up(struct victims *victims);

/* For any thread. kills is the step's counter. */
enum was_victim victims_include(struct victims *victims, pid_t pid,
				uint64_t kills);

/* Up to Linux 6.12 at least, a group kill can count its first victim again. */
uint64_t victims_counted_twice(struct victims *victims);

#endif
