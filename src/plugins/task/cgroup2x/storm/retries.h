/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the retries among a storm's new processes. A retry has the command
 * line of a victim, and has begun to take memory. The second part spares a fork
 * that is about to run another command, and a pool's worker that is idle.
 *
 * A command line may hold secrets, so only a hash of it is kept. To read one
 * can block.
 */
#ifndef CGROUP2X_TASK_STORM_RETRIES_H
#define CGROUP2X_TASK_STORM_RETRIES_H

#include "plugins/task/cgroup2x/storm/holder.h"

#define RETRY_PROCESSES 256
#define RETRY_COMMANDS 32

struct new_process {
	pid_t pid;
	bool has_grown; /* under its present command line */
	bool was_held;
	uint64_t command;
	uint64_t bytes;
	int64_t gone_ms;
};

struct killed_command {
	uint64_t command;
	uint32_t kills;
	int64_t killed_ms;
	int64_t until_ms; /* of the hold on its retries */
};

/* Start from {0}. */
struct retries {
	struct pidlist listed; /* the step's processes at the last scan */
	struct new_process processes[RETRY_PROCESSES]; /* oldest first */
	size_t count;
	size_t scans;
	struct killed_command commands[RETRY_COMMANDS];
};

void retries_clear(struct retries *retries);

/* Take note of who has come and gone. This keeps the list, which is sorted. */
void retries_take_list(struct retries *retries, struct pidlist *list,
		       int64_t now_ms);

/*
 * Hold the retries of a victim's command for up to pause_ms. pid is 0 if the
 * kernel log has not named it. Returns false if the victim has died before it
 * could be seen, or held.
 */
bool retries_add_victim(struct retries *retries, pid_t pid, int64_t pause_ms,
			int64_t now_ms);

/* Examine the newest processes, and one of the others in turn. No member of the
 * open round is a retry. */
void retries_hold(struct retries *retries, const struct pidlist *members,
		  struct holder *holder);

#endif
