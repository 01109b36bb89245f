/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a record goes: the event log, and the queue of EventProgram. */
#include "common/report/event_log.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/report/event_queue.h"
#include "common/report/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/thresholds.h"

static bool try_to_lock(int fd)
{
	for (int i = 0; i < RECORD_LOCK_TRIES; i++) {
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		clock_sleep_ms(LOCK_POLL_MS);
	}
	return false;
}

/*
 * Add the line with a single write. Under O_APPEND on a local file system, that
 * cannot interleave with another process's write, even without the lock. The
 * lock is needed only for the two repairs here, so they are left out if it
 * could not be had.
 */
static int append(int fd, const char *line, bool locked)
{
	scoped_free char *record = NULL;
	off_t size = lseek(fd, 0, SEEK_END);
	char last = '\n';
	ssize_t written;
	int length;

	/* If a crash has left half a line, start a new line first. */
	if (locked && size > 0 && pread(fd, &last, 1, size - 1) != 1)
		last = '\n';
	length = asprintf(&record, "%s%s\n", last == '\n' ? "" : "\n", line);
	if (length < 0) {
		record = NULL;
		return -ENOMEM;
	}
	written = write(fd, record, (size_t)length);
	if (written < 0)
		return last_error();
	if (written >= length)
		return 0;
	/* Take back a partial line, unless somebody has written after it. */
	if (locked && lseek(fd, 0, SEEK_END) == size + written) {
		if (ftruncate(fd, size) < 0)
			return last_error();
	}
	return -ENOSPC;
}

static int write_to_log(const char *path, const char *line)
{
	scoped_close int fd = file_open(AT_FDCWD, path,
					O_RDWR | O_APPEND | O_CREAT |
						O_NOFOLLOW | O_NONBLOCK);
	struct stat status;
	int rc;

	if (fd < 0)
		return fd;
	if (fstat(fd, &status) < 0)
		return last_error();
	/*
	 * The folder may belong to SlurmUser, who could plant a link there to
	 * have root write to some other file.
	 */
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_nlink > 1)
		return -EPERM;
	if ((status.st_mode & 07777) != 0600 && fchmod(fd, 0600) < 0)
		return last_error();
	rc = append(fd, line, try_to_lock(fd));
	/*
	 * Closing the file might not release the lock, because a child that
	 * another thread has just forked shares the descriptor.
	 */
	flock(fd, LOCK_UN);
	return rc;
}

static void note_result(struct record_target *target, int rc, const char *what,
			const char *file)
{
	struct text line = { 0 };

	if (rc < 0 && !target->is_failing) {
		text_add(&line, REPORT_PREFIX "%s %s%s: %s", what, target->path,
			 file,
			 rc == -ENOBUFS ? "the queue is full" :
					  error_word(rc).str);
		target->log(REPORT_INFO, line.str);
	}
	target->is_failing = rc < 0;
}

void record_to_log(struct record_target *target, const char *line)
{
	note_result(target, write_to_log(target->path, line),
		    "cannot record events in", "");
}

void record_to_program(struct record_target *target, const char *line)
{
	scoped_close int queue_fd = event_queue_open(target->path);

	note_result(target,
		    queue_fd < 0 ? queue_fd : event_queue_add(queue_fd, line),
		    "records for EventProgram are being lost:",
		    "/" EVENT_QUEUE_DIR);
}
