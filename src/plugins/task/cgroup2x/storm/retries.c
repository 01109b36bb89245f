/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding the retries among a storm's new processes. */
#include "plugins/task/cgroup2x/storm/retries.h"

#include <fcntl.h>
#include <string.h>

#include "common/thresholds.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "common/util/file.h"

/* FNV-1a. A collision could only hold a process of the same step. */
#define HASH_BASIS UINT64_C(0xcbf29ce484222325)
#define HASH_PRIME UINT64_C(0x100000001b3)

void retries_clear(struct retries *retries)
{
	pidlist_clear(&retries->listed);
}

static void drop(struct retries *retries, struct new_process *process)
{
	const struct new_process *end = retries->processes + --retries->count;

	memmove(process, process + 1,
		(size_t)(end - process) * sizeof(*process));
}

void retries_take_list(struct retries *retries, struct pidlist *list,
		       int64_t now_ms)
{
	for (size_t i = retries->count; i--;) {
		struct new_process *process = &retries->processes[i];

		if (!process->gone_ms && !pidlist_has(list, process->pid))
			process->gone_ms = now_ms;
		if (process->gone_ms &&
		    (!process->has_grown ||
		     now_ms > process->gone_ms + RETRY_GONE_MS))
			drop(retries, process);
	}
	for (size_t i = 0; i < list->count; i++) {
		if (pidlist_has(&retries->listed, list->pids[i]))
			continue;
		if (retries->count == RETRY_PROCESSES)
			drop(retries, retries->processes);
		retries->processes[retries->count++] =
			(struct new_process){ .pid = list->pids[i] };
	}
	pidlist_clear(&retries->listed);
	retries->listed = *list;
	*list = (struct pidlist){ 0 };
}

static bool is_gone(const struct new_process *process)
{
	struct proc_status status;

	return process->gone_ms ||
	       proc_status_read(process->pid, &status) < 0 ||
	       proc_is_dying(&status) || !status.has_memory;
}

/* The kernel kills the largest, so that is the best guess without a name. */
static struct new_process *find_victim(struct retries *retries, pid_t pid)
{
	struct new_process *victim = NULL;

	for (size_t i = 0; i < retries->count; i++) {
		struct new_process *process = &retries->processes[i];

		if (process->has_grown &&
		    (!victim || process->bytes > victim->bytes) &&
		    (pid ? process->pid == pid : is_gone(process)))
			victim = process;
	}
	return victim;
}

/* Its own entry if it has one, and otherwise the one to give up for it. */
static struct killed_command *find_command(struct retries *retries,
					   uint64_t command)
{
	struct killed_command *oldest = retries->commands;

	for (size_t i = 0; i < RETRY_COMMANDS; i++) {
		struct killed_command *killed = &retries->commands[i];

		if (killed->command == command)
			return killed;
		if (killed->killed_ms < oldest->killed_ms)
			oldest = killed;
	}
	return oldest;
}

bool retries_add_victim(struct retries *retries, pid_t pid, int64_t pause_ms,
			int64_t now_ms)
{
	struct new_process *victim = find_victim(retries, pid);
	struct killed_command *killed;
	bool was_missed;

	if (!victim)
		return false;
	killed = find_command(retries, victim->command);
	if (killed->command != victim->command)
		*killed = (struct killed_command){ .command = victim->command };
	was_missed = !victim->was_held && now_ms < killed->until_ms;
	/* One guess may be wrong, so it takes a second to bring a hold. */
	if (!pid && !killed->kills)
		pause_ms = 0;
	/* A farm's input that is tried just once more waits the least. */
	killed->until_ms =
		now_ms + MIN(pause_ms, backoff_interval_ms(STORM_GAP_FIRST_MS,
							   STORM_GAP_CAP_MS,
							   killed->kills));
	killed->kills++;
	killed->killed_ms = now_ms;
	drop(retries, victim);
	return !was_missed;
}

/* 0 if it cannot be read, or is empty, as in the midst of an exec. */
static uint64_t hash_command(int proc_fd)
{
	scoped_close int fd = file_open(proc_fd, "cmdline", O_RDONLY);
	uint64_t hash = HASH_BASIS;
	unsigned char bytes[4096];
	ssize_t length;

	while ((length = read(fd, bytes, sizeof(bytes))) > 0)
		for (ssize_t i = 0; i < length; i++)
			hash = (hash ^ bytes[i]) * HASH_PRIME;
	return length < 0 || hash == HASH_BASIS ? 0 : hash;
}

/* A fork starts with its parent's command line, and all of its memory. */
static bool has_grown(uint64_t command, const struct proc_status *status)
{
	scoped_close int parent_fd = proc_open(status->parent);
	uint64_t parents_command = hash_command(parent_fd);
	struct proc_status parent = { 0 };

	if (!parents_command || (parents_command == command &&
				 proc_status_at(parent_fd, &parent) < 0))
		return false;
	return status->own_bytes >= parent.own_bytes + RETRY_GROWTH_BYTES;
}

/* Returns whether it has grown, under the command line that it has right now.
 */
static bool examine(struct new_process *process)
{
	scoped_close int proc_fd = proc_open(process->pid);
	struct proc_status status;
	uint64_t command;

	if (proc_status_at(proc_fd, &status) < 0 ||
	    status.own_bytes < RETRY_GROWTH_BYTES ||
	    !(command = hash_command(proc_fd)))
		return false;
	if (command != process->command || !process->has_grown)
		process->has_grown = has_grown(command, &status);
	process->command = command;
	process->bytes = status.own_bytes;
	return process->has_grown;
}

/* Returns whether it had to be examined. */
static bool hold_if_retry(struct retries *retries, struct new_process *process,
			  const struct pidlist *members, struct holder *holder)
{
	const struct killed_command *killed;

	if (process->gone_ms || process->was_held)
		return false;
	if (!examine(process) || pidlist_has(members, process->pid))
		return true;
	killed = find_command(retries, process->command);
	if (killed->command == process->command &&
	    clock_now_ms() < killed->until_ms)
		process->was_held =
			holder_add(holder, process->pid, killed->until_ms);
	return true;
}

void retries_hold(struct retries *retries, const struct pidlist *members,
		  struct holder *holder)
{
	size_t older = retries->count;

	for (size_t examined = 0; older && examined < RETRY_EXAMINED_MAX;)
		examined += hold_if_retry(retries, &retries->processes[--older],
					  members, holder);
	if (older)
		hold_if_retry(retries,
			      &retries->processes[retries->scans++ % older],
			      members, holder);
}
