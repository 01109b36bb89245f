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

	for (size_t i = 0; i < ROOM_LIMITS; i++)
		room->gauges[i] = (struct gauge){
			file_open(dirs[i], cg->backend->usage_file, O_RDONLY),
			file_open(dirs[i], cg->backend->limit_file, O_RDONLY),
		};
	/* The kernel allocates a file's buffer at its first read. */
	room_is_left(room);
}

void room_close(struct room *room)
{
	for (size_t i = 0; i < ROOM_LIMITS; i++) {
		release_fd(&room->gauges[i].usage_fd);
		release_fd(&room->gauges[i].limit_fd);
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

bool room_is_left(const struct room *room)
{
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < ROOM_LIMITS; i++) {
		uint64_t usage = read_bytes(room->gauges[i].usage_fd, 0);
		uint64_t limit =
			read_bytes(room->gauges[i].limit_fd, UINT64_MAX);

		least = MIN(least, growth(usage, limit));
	}
	return least >= MARGIN_BYTES;
}
