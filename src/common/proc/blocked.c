/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding a blocked thread in a process. */
#include "common/proc/blocked.h"

#include <string.h>

#include "common/proc/proc.h"
#include "common/proc/thresholds.h"
#include "common/report/line_queue.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * The threads that deliver our own messages do not count. They may hang on the
 * job's output, but slurmstepd can end without them.
 *
 * This also fills in status, and keeps the first error of a read in *error.
 */
static bool is_blocked(pid_t tid, struct proc_status *status, int *error)
{
	int rc = proc_status_read(tid, status);

	proc_note_error(error, rc);
	return rc == 0 && strchr("DTt", status->state) &&
	       strcmp(status->name, LINE_QUEUE_THREAD) != 0;
}

static bool has_not_run(const struct blocked_thread *blocked, int *error)
{
	struct proc_status status;

	if (!blocked->tid)
		return false;
	if (!is_blocked(blocked->tid, &status, error))
		return false;
	return status.switches == blocked->switches;
}

static struct blocked_thread find_blocked(pid_t pid, int64_t now_ms, int *error)
{
	scoped_close int proc_fd = proc_open(pid);
	scoped_close int threads_fd =
		proc_fd < 0 ? proc_fd : dir_open(proc_fd, "task");
	scoped_closedir DIR *threads =
		threads_fd < 0 ? NULL : dir_list(threads_fd);
	const char *name;

	while ((name = dir_next(threads))) {
		struct proc_status status;
		pid_t tid = 0;

		if (text_pid(name, &tid) && is_blocked(tid, &status, error))
			return (struct blocked_thread){ tid, status.switches,
							now_ms };
	}
	proc_note_error(error, threads_fd < 0 ? threads_fd : -errno);
	return (struct blocked_thread){ 0 };
}

int blocked_thread_look(struct blocked_thread *blocked, pid_t pid,
			int64_t now_ms)
{
	int rc = 0;

	if (!has_not_run(blocked, &rc))
		*blocked = find_blocked(pid, now_ms, &rc);
	return rc;
}

bool blocked_thread_in_self(void)
{
	int ignored = 0;
	struct blocked_thread blocked =
		find_blocked(getpid(), clock_now_ms(), &ignored);

	if (blocked.tid)
		clock_sleep_ms(SELF_LOOK_MS);
	return has_not_run(&blocked, &ignored);
}
