/* SPDX-License-Identifier: GPL-2.0-or-later */
/* slurmd's list of the node's jobs. */
#include "common/slurm/cred_state.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/slurm/headers.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

#include "src/common/pack.h"
#include "src/common/slurm_protocol_pack.h"
#if SLURM_SINCE(26, 5)
#include "src/common/sluid.h"
#endif

/* An id and three times, at least. */
#define ENTRY_BYTES_MIN 28

static bool is_of_this_release(buf_t *buffer)
{
#if SLURM_SINCE(24, 11)
	uint16_t version = 0;

	return !unpack16(&version, buffer) && version == SLURM_PROTOCOL_VERSION;
#else
	(void)buffer;
	return true;
#endif
}

static bool unpack_job(struct job_entry *entry, buf_t *buffer)
{
#if SLURM_SINCE(25, 11)
	slurm_step_id_t id = { 0 };

	if (unpack_step_id_members(&id, buffer, SLURM_PROTOCOL_VERSION))
		return false;
	entry->job_id = id.job_id;
#if SLURM_SINCE(26, 5)
	print_sluid(id.sluid, entry->sluid, sizeof(entry->sluid));
#endif
	return true;
#else
	return !unpack32(&entry->job_id, buffer);
#endif
}

static bool unpack_entry(struct job_entry *entry, buf_t *buffer)
{
	time_t times[SLURM_SINCE(26, 5) ? 4 : 3] = { 0 };
	bool whole = unpack_job(entry, buffer);

	for (size_t i = 0; whole && i < COUNT_OF(times); i++)
		whole = !unpack_time(&times[i], buffer);
	entry->revoked_s = times[0];
	entry->added_s = times[1];
	return whole;
}

static int unpack_list(buf_t *buffer, struct job_list **list)
{
	scoped_free struct job_list *made = NULL;
	uint32_t count = 0;

	if (!is_of_this_release(buffer))
		return -ENOENT;
	if (unpack32(&count, buffer) ||
	    count > remaining_buf(buffer) / ENTRY_BYTES_MIN)
		return -EBADMSG;
	made = calloc(1, sizeof(*made) + count * sizeof(made->entries[0]));
	if (!made)
		return -ENOMEM;
	while (made->count < count)
		if (!unpack_entry(&made->entries[made->count++], buffer))
			return -EBADMSG;
	*list = made;
	made = NULL;
	return 0;
}

int cred_state_read(const char *spool_dir, struct job_list **list)
{
	scoped_close int fd = -EBADF;
	struct text path = { 0 };
	struct stat status;
	buf_t *buffer;
	ssize_t size;
	int rc;

	text_add(&path, "%s/" CRED_STATE_FILE, spool_dir);
	fd = file_open(AT_FDCWD, path.str, O_RDONLY);
	if (fd < 0 || fstat(fd, &status) < 0)
		return fd < 0 ? fd : last_error();
	if (status.st_size <= 0 || status.st_size > REASONABLE_BUF_SIZE)
		return -EBADMSG;
	buffer = init_buf((uint32_t)status.st_size);
	size = read(fd, get_buf_data(buffer), (size_t)status.st_size);
	if (size == status.st_size)
		rc = unpack_list(buffer, list);
	else
		rc = size < 0 ? last_error() : -EBADMSG;
	free_buf(buffer);
	if (rc == 0)
		(*list)->saved_wall_ms = status.st_mtim.tv_sec * SECOND_MS +
					 status.st_mtim.tv_nsec / 1000000;
	return rc;
}

bool cred_state_never_lists(uint32_t job_id)
{
	return job_id >= MIN_NOALLOC_JOBID && job_id <= MAX_NOALLOC_JOBID;
}
