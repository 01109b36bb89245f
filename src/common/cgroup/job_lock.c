/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Locks that keep a launch and a clean-up of the same job apart.
 *
 * A job's lock covers one byte of LOCK_FILE, at the offset of the job's id. The
 * file itself stays empty.
 */
#include "common/cgroup/job_lock.h"

#include <fcntl.h>

#include "common/cgroup/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "common/util/thresholds.h"

#define LOCK_FILE "%s/cgroup2x.lock"

/* The janitor's own lock is on a byte beyond every job id. */
#define JANITOR_BYTE ((off_t)UINT32_MAX + 1)

/* Open the file, and lock one byte. type and command are for fcntl(). */
static int lock_byte(const char *spool_dir, off_t byte, short type, int command)
{
	struct flock range = { .l_type = type,
			       .l_whence = SEEK_SET,
			       .l_start = byte,
			       .l_len = 1 };
	struct text path = { 0 };
	int fd;
	int rc;

	text_add(&path, LOCK_FILE, spool_dir);
	fd = file_open(AT_FDCWD, path.str, O_RDWR | O_CREAT | O_NOFOLLOW);
	if (fd < 0 || fcntl(fd, command, &range) == 0)
		return fd;
	rc = last_error();
	close(fd);
	return rc == -EACCES ? -EAGAIN : rc;
}

int job_lock_for_launch(const char *spool_dir, uint32_t job_id)
{
	int64_t until_ms = clock_now_ms() + LAUNCH_LOCK_WAIT_MS;
	int fd;

	for (;;) {
		fd = lock_byte(spool_dir, job_id, F_RDLCK, F_OFD_SETLK);
		if (fd != -EAGAIN || clock_now_ms() >= until_ms)
			return fd;
		clock_sleep_ms(LOCK_POLL_MS);
	}
}

int job_lock_for_cleanup(const char *spool_dir, uint32_t job_id)
{
	return lock_byte(spool_dir, job_id, F_WRLCK, F_OFD_SETLK);
}

int job_lock_for_janitor(const char *spool_dir, bool waits)
{
	return lock_byte(spool_dir, JANITOR_BYTE, F_WRLCK,
			 waits ? F_OFD_SETLKW : F_OFD_SETLK);
}

bool job_lock_has_janitor(const char *spool_dir)
{
	struct flock range = { .l_type = F_RDLCK,
			       .l_start = JANITOR_BYTE,
			       .l_len = 1 };
	scoped_close int fd = -EBADF;
	struct text path = { 0 };

	text_add(&path, LOCK_FILE, spool_dir);
	fd = file_open(AT_FDCWD, path.str, O_RDONLY | O_NOFOLLOW);
	return fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}
