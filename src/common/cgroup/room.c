/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether slurmstepd can allocate without reaching a limit. */
#include "common/cgroup/room.h"

#include <fcntl.h>

#include "common/cgroup/backend.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* More than a huge page, which the job can take in one fault. */
#define MARGIN_BYTES (UINT64_C(4) << 20)

void room_open(struct room *room, const struct stepcg *cg)
{
	const int dirs[ROOM_LIMITS] = {
		cg->job_memory_fd,
		cg->hierarchy == HIERARCHY_V1 ? cg->memory_fd : -EBADF,
	};

	room->cache_keys = cg->backend->cache_keys;
	for (size_t i = 0; i < ROOM_LIMITS; i++)
		room->gauges[i] = (struct gauge){
			file_open(dirs[i], cg->backend->usage_file, O_RDONLY),
			file_open(dirs[i], cg->backend->limit_file, O_RDONLY),
			file_open(dirs[i], "memory.stat", O_RDONLY),
		};
	/* The kernel allocates a file's buffer at its first read. */
	room_can_be_made(room);
}

void room_close(struct room *room)
{
	for (size_t i = 0; i < ROOM_LIMITS; i++) {
		release_fd(&room->gauges[i].usage_fd);
		release_fd(&room->gauges[i].limit_fd);
		release_fd(&room->gauges[i].stat_fd);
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

static bool has_margin(const struct gauge *gauge, uint64_t cache_bytes)
{
	uint64_t usage = growth(cache_bytes, read_bytes(gauge->usage_fd, 0));

	return growth(usage, read_bytes(gauge->limit_fd, UINT64_MAX)) >=
	       MARGIN_BYTES;
}

bool room_is_left(const struct room *room)
{
	for (size_t i = 0; i < ROOM_LIMITS; i++)
		if (!has_margin(&room->gauges[i], 0))
			return false;
	return true;
}

static uint64_t read_cache_bytes(struct room *room, int fd)
{
	ssize_t length =
		fd < 0 ? 0 : pread(fd, room->stat, sizeof(room->stat) - 1, 0);

	room->stat[MAX(length, 0)] = '\0';
	return keyed_number(room->stat, room->cache_keys[0]) +
	       keyed_number(room->stat, room->cache_keys[1]);
}

bool room_can_be_made(struct room *room)
{
	bool can = true;

	/* Every file is read, for the sake of room_open(). */
	for (size_t i = 0; i < ROOM_LIMITS; i++) {
		const struct gauge *gauge = &room->gauges[i];

		can = has_margin(gauge,
				 read_cache_bytes(room, gauge->stat_fd)) &&
		      can;
	}
	return can;
}
