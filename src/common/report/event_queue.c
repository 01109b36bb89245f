/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records that wait for EventProgram. */
#include "common/report/event_queue.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/report/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * A record's file is named by a number. The high bits count on from the newest
 * record in the queue, which gives the order. This many low bits hold the
 * writer's thread id, so that two writers never choose the same number.
 */
#define THREAD_ID_BITS 22

/* How many records the queue has, and their lowest and highest numbers. */
struct extent {
	int count;
	uint64_t first;
	uint64_t last;
};

/* Whether the folder is this user's, and nobody else has access to it. */
static bool is_private_dir(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
	       !(status.st_mode & (S_IRWXG | S_IRWXO));
}

int event_queue_open(const char *spool_dir)
{
	struct text path = { 0 };
	int fd;

	text_add(&path, "%s/" EVENT_QUEUE_DIR, spool_dir);
	if (mkdir(path.str, 0700) < 0 && errno != EEXIST)
		return last_error();
	fd = dir_open(AT_FDCWD, path.str);
	if (fd < 0 || is_private_dir(fd))
		return fd;
	close(fd);
	return -EPERM;
}

static struct word record_name(uint64_t number)
{
	struct word name;

	snprintf(name.str, sizeof(name.str), "%" PRIu64, number);
	return name;
}

/*
 * A record is written as a draft, and then renamed. slurmstepd does not wait
 * long for its records, so it can exit and leave a draft behind.
 */
static void remove_if_abandoned(int queue_fd, const char *draft)
{
	struct stat status;

	if (fstatat(queue_fd, draft, &status, 0) == 0 &&
	    status.st_mtime * SECOND_MS < clock_wall_ms() - DRAFT_LIFE_MS)
		unlinkat(queue_fd, draft, 0);
}

/* List the queue. This also removes drafts that have been abandoned. */
static int scan_queue(int queue_fd, struct extent *extent)
{
	scoped_closedir DIR *dir = dir_list(queue_fd);
	const struct dirent *entry;

	*extent = (struct extent){ .first = UINT64_MAX };
	if (!dir)
		return last_error();
	/* cppcheck-suppress readdirCalled ; no stream is shared */
	while ((entry = readdir(dir))) {
		uint64_t number = 0;

		if (strstr(entry->d_name, "draft."))
			remove_if_abandoned(queue_fd, entry->d_name);
		text_number(entry->d_name, 10, &number);
		if (strcmp(entry->d_name, record_name(number).str) != 0)
			continue;
		extent->count++;
		extent->first = MIN(extent->first, number);
		extent->last = MAX(extent->last, number);
	}
	return 0;
}

int event_queue_add(int queue_fd, const char *line)
{
	scoped_free char *content = NULL;
	struct extent extent;
	uint64_t sequence;
	uint64_t number;
	int rc = scan_queue(queue_fd, &extent);

	if (rc < 0)
		return rc;
	if (extent.count >= QUEUED_RECORDS_MAX)
		return -ENOBUFS;
	if (asprintf(&content, "%s\n", line) < 0) {
		content = NULL;
		return -ENOMEM;
	}
	sequence = (extent.last >> THREAD_ID_BITS) + 1;
	number = sequence << THREAD_ID_BITS | (uint64_t)syscall(SYS_gettid);
	return file_replace(queue_fd, record_name(number).str, content, 0600);
}

int event_queue_length(int queue_fd)
{
	struct extent extent;
	int rc = scan_queue(queue_fd, &extent);

	return rc < 0 ? rc : extent.count;
}

int event_queue_take(int queue_fd)
{
	struct extent extent;
	struct word name;
	int rc = scan_queue(queue_fd, &extent);
	int fd;

	if (rc < 0)
		return rc;
	if (!extent.count)
		return -ENOENT;
	name = record_name(extent.first);
	fd = file_open(queue_fd, name.str, O_RDONLY);
	if (fd < 0 || unlinkat(queue_fd, name.str, 0) == 0)
		return fd;
	rc = last_error();
	close(fd);
	return rc;
}
