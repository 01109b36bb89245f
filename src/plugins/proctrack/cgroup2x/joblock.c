/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lock between a launch and a sweep of the same job. */
#include "plugins/proctrack/cgroup2x/joblock.h"

#include <fcntl.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define LAUNCH_WAIT_MS 5000
#define LAUNCH_NAP_MS 5

/* A job's lock is on the byte at its id. The file itself stays empty. */
static int take(const char *spool_dir, uint32_t job_id, short type)
{
	struct flock range = { .l_type = type,
			       .l_whence = SEEK_SET,
			       .l_start = job_id,
			       .l_len = 1 };
	struct text path = { 0 };
	int fd;
	int rc;

	text_add(&path, "%s/cgroup2x.lock", spool_dir);
	fd = file_open(AT_FDCWD, path.str, O_RDWR | O_CREAT | O_NOFOLLOW);
	if (fd < 0 || fcntl(fd, F_OFD_SETLK, &range) == 0)
		return fd;
	rc = last_error();
	close(fd);
	return rc == -EACCES ? -EAGAIN : rc;
}

int joblock_for_launch(const char *spool_dir, uint32_t job_id)
{
	int64_t until_ms = clock_now_ms() + LAUNCH_WAIT_MS;
	int fd;

	while ((fd = take(spool_dir, job_id, F_RDLCK)) == -EAGAIN &&
	       clock_now_ms() < until_ms)
		clock_nap_ms(LAUNCH_NAP_MS);
	return fd;
}

int joblock_for_sweep(const char *spool_dir, uint32_t job_id)
{
	return take(spool_dir, job_id, F_WRLCK);
}
