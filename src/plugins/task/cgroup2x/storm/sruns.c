/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a batch step learns of OOM kills in the steps of its sruns. */
#include "plugins/task/cgroup2x/storm/sruns.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "common/cgroup/notes.h"
#include "common/proc/proc.h"
#include "common/util/file.h"

void sruns_open(struct sruns *sruns, const struct step *step, bool is_wanted)
{
	struct stat pipe;

	*sruns = (struct sruns){ .fds = { -EBADF, -EBADF } };
	if (is_wanted && step->is_shell &&
	    pipe2(sruns->fds, O_CLOEXEC | O_NONBLOCK) == 0 &&
	    fstat(sruns->fds[0], &pipe) == 0)
		notes_write_listener(step->cg, &(struct listener_note){
						       .pid = getpid(),
						       .fd = sruns->fds[0],
						       .inode = pipe.st_ino });
}

void sruns_close(struct sruns *sruns)
{
	release_fd(&sruns->fds[0]);
	release_fd(&sruns->fds[1]);
}

/*
 * Open the listener's pipe. The listener may have died, and a user's process
 * may have its pid, so the process's uid and the pipe's inode are checked
 * first. O_RDWR keeps a reader on the pipe, so that a write cannot raise
 * SIGPIPE.
 */
static int open_pipe(const struct listener_note *listener)
{
	scoped_close int proc_fd = proc_open(listener->pid);
	struct proc_status status;
	struct text expected = { 0 };
	struct text file = { 0 };

	text_add(&file, "fd/%d", listener->fd);
	text_add(&expected, "pipe:[%" PRIu64 "]", listener->inode);
	if (proc_status_at(proc_fd, &status) < 0 || status.uid != getuid() ||
	    strcmp(proc_link(listener->pid, file.str).str, expected.str) != 0)
		return -ESRCH;
	return file_open(proc_fd, file.str, O_RDWR | O_NONBLOCK);
}

void sruns_announce_kill(const struct step *step)
{
	static const char *const shells[] = { "batch", "interactive" };
	uint64_t number = 0;

	if (!text_number(step->source.step, 10, &number))
		return;
	for (size_t i = 0; i < COUNT_OF(shells); i++) {
		const uint32_t id = (uint32_t)number;
		struct listener_note listener;
		scoped_close int fd =
			notes_read_listener(step->cg, shells[i], &listener) ?
				open_pipe(&listener) :
				-ENOENT;

		/* If the pipe is full, that srun is merely not slowed. */
		if (fd >= 0 && write(fd, &id, sizeof(id)) < 0)
			report_log(step->reporter, REPORT_DEBUG,
				   "cannot tell the %s step of a kill: %s",
				   shells[i], error_word(last_error()).str);
	}
}

bool sruns_next_announced(const struct sruns *sruns, uint32_t *step_id)
{
	return sruns->fds[0] >= 0 &&
	       read(sruns->fds[0], step_id, sizeof(*step_id)) ==
		       (ssize_t)sizeof(*step_id);
}

bool sruns_next_begun(struct sruns *sruns, const struct step *step,
		      uint32_t *step_id)
{
	scoped_closedir DIR *job =
		sruns->fds[0] < 0 ? NULL : dir_list(step->cg->job_memory_fd);
	uint64_t lowest = UINT64_MAX;
	const char *name;

	while ((name = dir_next(job))) {
		uint64_t id = 0;

		if (text_number(text_after(name, "step_"), 10, &id) &&
		    id >= sruns->next_id)
			lowest = MIN(lowest, id);
	}
	/* No step has been found, or only a name that is no step's. */
	if (lowest > UINT32_MAX)
		return false;
	sruns->next_id = lowest + 1;
	*step_id = (uint32_t)lowest;
	return true;
}
