/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether slurmstepd can allocate without reaching a limit. */
#include "plugins/task/cgroup2x/monitor/headroom.h"

#include <fcntl.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "plugins/task/cgroup2x/monitor/thresholds.h"

void headroom_open(struct headroom *headroom, const struct stepcg *cg)
{
	const int dirs[HEADROOM_LIMITS] = {
		cg->job_memory_fd,
		cg->hierarchy == HIERARCHY_V1 ? cg->memory_fd : -EBADF,
	};

	headroom->gate.wait = NULL;
	pthread_mutex_init(&headroom->stat_lock, NULL);
	headroom->cache_keys = cg->backend->cache_keys;
	for (size_t i = 0; i < HEADROOM_LIMITS; i++)
		headroom->limits[i] = (struct limit_files){
			file_open(dirs[i], cg->backend->usage_file, O_RDONLY),
			file_open(dirs[i], cg->backend->limit_file, O_RDONLY),
			file_open(dirs[i], "memory.stat", O_RDONLY),
		};
	/*
	 * Read every file once, since the kernel allocates a file's buffer at
	 * its first read.
	 */
	headroom_without_cache(headroom);
}

void headroom_close(struct headroom *headroom)
{
	if (headroom->gate.wait)
		allocation_gate_set(NULL);
	for (size_t i = 0; i < HEADROOM_LIMITS; i++) {
		release_fd(&headroom->limits[i].usage_fd);
		release_fd(&headroom->limits[i].limit_fd);
		release_fd(&headroom->limits[i].stat_fd);
	}
}

static uint64_t read_bytes(int fd, uint64_t otherwise)
{
	char content[32] = "";
	uint64_t bytes = 0;

	if (fd < 0 || pread(fd, content, sizeof(content) - 1, 0) < 0)
		return otherwise;
	return text_number(content, 10, &bytes) ? bytes : otherwise;
}

/* Whether one limit has headroom, if cache_bytes of its usage do not count. */
static bool has_headroom(const struct limit_files *limit, uint64_t cache_bytes)
{
	uint64_t usage = growth(cache_bytes, read_bytes(limit->usage_fd, 0));

	return growth(usage, read_bytes(limit->limit_fd, UINT64_MAX)) >=
	       HEADROOM_BYTES;
}

bool headroom_is_left(const struct headroom *headroom)
{
	for (size_t i = 0; i < HEADROOM_LIMITS; i++)
		if (!has_headroom(&headroom->limits[i], 0))
			return false;
	return true;
}

static uint64_t read_cache_bytes(struct headroom *headroom, int fd)
{
	ssize_t length = fd < 0 ? 0 :
				  pread(fd, headroom->stat,
					sizeof(headroom->stat) - 1, 0);

	headroom->stat[MAX(length, 0)] = '\0';
	return keyed_number(headroom->stat, headroom->cache_keys[0]) +
	       keyed_number(headroom->stat, headroom->cache_keys[1]);
}

bool headroom_without_cache(struct headroom *headroom)
{
	bool all_have_headroom = true;

	pthread_mutex_lock(&headroom->stat_lock);
	/* The loop never stops early: headroom_open() needs every file read. */
	for (size_t i = 0; i < HEADROOM_LIMITS; i++) {
		const struct limit_files *limit = &headroom->limits[i];
		const uint64_t cache_bytes =
			read_cache_bytes(headroom, limit->stat_fd);

		if (!has_headroom(limit, cache_bytes))
			all_have_headroom = false;
	}
	pthread_mutex_unlock(&headroom->stat_lock);
	return all_have_headroom;
}

static void wait_at_gate(struct allocation_gate *gate)
{
	struct headroom *headroom = CONTAINER_OF(gate, struct headroom, gate);

	/*
	 * A forked child must not wait. Another thread may have held stat_lock
	 * at the fork, and the child's copy would then stay locked for ever.
	 */
	if (getpid() != headroom->process)
		return;
	while (headroom->gate_left_ms > 0 && !headroom_is_left(headroom) &&
	       !headroom_without_cache(headroom)) {
		clock_sleep_ms(HEADROOM_GATE_POLL_MS);
		headroom->gate_left_ms -= HEADROOM_GATE_POLL_MS;
	}
}

void headroom_keep(struct headroom *headroom)
{
	if (!headroom_is_left(headroom))
		return;
	if (!headroom->gate.wait) {
		headroom->gate.wait = wait_at_gate;
		headroom->process = getpid();
	}
	headroom->gate_left_ms = HEADROOM_GATE_MS;
	allocation_gate_set(&headroom->gate);
}
