/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's memory, in what the two back ends have in common. */
#include "common/cgroup/memory.h"

#include <inttypes.h>

#include "common/cgroup/backend.h"
#include "common/cgroup/features.h"
#include "common/cgroup/tree.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* v1 shows "no limit" as the largest number of whole pages. */
#define LIMIT_MAX (UINT64_C(1) << 62)
#define STEPD_ROOM_BYTES (UINT64_C(64) << 20)

bool memory_probe(struct stepcg *cg)
{
	cg->local_events = !feature_is_present(FEATURE_KILLS_ADD_UP,
					       cg->hierarchy, cg->mount);
	return faccessat(cg->memory_fd, cg->backend->kills_file, F_OK, 0) == 0;
}

static uint64_t read_limit(const struct stepcg *cg, int dir_fd)
{
	uint64_t bytes = NO_LIMIT;

	file_read_number(dir_fd, cg->backend->limit_file, &bytes);
	return bytes > LIMIT_MAX ? NO_LIMIT : bytes;
}

void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage)
{
	const char *file = cg->backend->usage_file;

	*usage = (struct memory_usage){
		.step_limit_bytes = read_limit(cg, cg->memory_fd),
		.job_limit_bytes = read_limit(cg, cg->job_memory_fd),
	};
	/* In this order, a victim that is still shrinking is no sibling. */
	file_read_number(cg->memory_fd, file, &usage->step_bytes);
	file_read_number(cg->job_memory_fd, file, &usage->job_bytes);
}

bool memory_fills(uint64_t bytes, uint64_t limit_bytes)
{
	return bytes >= limit_bytes / 10 * 9;
}

void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage)
{
	memory_read_sizes(cg, usage);
	file_read_number(cg->memory_fd, cg->backend->peak_file,
			 &usage->peak_bytes);
	file_read_key(cg->memory_fd, "memory.stat", cg->backend->shmem_key,
		      &usage->shmem_bytes);
}

uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id)
{
	struct text file = { 0 };
	uint64_t bytes = 0;

	text_add(&file, "task_%u/%s", task_id, cg->backend->peak_file);
	file_read_number(cg->memory_fd, file.str, &bytes);
	return bytes;
}

int memory_count_kills(const struct stepcg *cg, uint64_t *kills)
{
	const char *file = cg->backend->kills_file;

	if (cg->local_events)
		return tree_sum(cg->memory_fd, file, "oom_kill", kills);
	return file_read_key(cg->memory_fd, file, "oom_kill", kills);
}

void backend_parse_activity(const char *stat, const char *prefix,
			    struct thrash_sample *sample)
{
	/* The one counter before Linux 5.9 leaves out swap, so it is no use. */
	static const char *const refault_keys[] = { "workingset_refault_anon",
						    "workingset_refault_file" };
	struct text key = { 0 };

	text_add(&key, "%spgmajfault", prefix);
	sample->major_faults = keyed_number(stat, key.str);
	for (size_t i = 0; i < COUNT_OF(refault_keys); i++) {
		key.length = 0;
		text_add(&key, "%s%s", prefix, refault_keys[i]);
		sample->has_refaults = keyed_text(stat, key.str) != NULL;
		sample->refaults += keyed_number(stat, key.str);
	}
}

int memory_read_activity(const struct stepcg *cg, struct thrash_sample *sample)
{
	*sample = (struct thrash_sample){ .time_ms = clock_now_ms() };
	return cg->backend->read_activity(cg, sample);
}

int memory_kill_as_group(const struct stepcg *cg)
{
	return file_write(cg->memory_fd, "memory.oom.group", "1");
}

static int set_limit(int dir_fd, const char *value)
{
	int rc = file_write(dir_fd, "memory.high", value);

	return rc < 0 ? rc : file_write(dir_fd, "memory.max", value);
}

void memory_lift_step_limit(const struct stepcg *cg)
{
	set_limit(cg->memory_fd, "max");
}

static int set_job_limit(const struct stepcg *cg, uint64_t bytes)
{
	struct text limit = { 0 };

	if (cg->hierarchy != HIERARCHY_V2)
		return -EOPNOTSUPP;
	text_add(&limit, "%" PRIu64, bytes);
	return set_limit(cg->job_memory_fd, limit.str);
}

int memory_make_room_for_stepd(const struct stepcg *cg)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	if (usage.job_limit_bytes == NO_LIMIT)
		return -EOPNOTSUPP;
	return set_job_limit(cg,
			     usage.job_limit_bytes + STEPD_ROOM_BYTES +
				     growth(usage.step_bytes, usage.job_bytes));
}

int memory_keep_room_beside_step(const struct stepcg *cg)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	/* A step whose limit is above its job's would take the room itself. */
	if (!memory_fills(usage.step_bytes, usage.step_limit_bytes) ||
	    usage.job_limit_bytes < usage.step_limit_bytes ||
	    usage.job_limit_bytes >= usage.step_limit_bytes + STEPD_ROOM_BYTES)
		return -EALREADY;
	return set_job_limit(cg, usage.step_limit_bytes + STEPD_ROOM_BYTES);
}

int alarm_open(const struct stepcg *cg, struct alarm *alarm)
{
	int rc;

	*alarm = (struct alarm){ 0 };
	for (size_t i = 0; i < ALARM_FDS; i++)
		alarm->fds[i] = -EBADF;
	rc = cg->backend->alarm_open(cg, alarm);
	if (rc == 0)
		rc = alarm_read(cg, alarm);
	if (rc < 0)
		alarm_close(alarm);
	return rc;
}

int alarm_read(const struct stepcg *cg, struct alarm *alarm)
{
	return cg->backend->alarm_read(cg, alarm);
}

void alarm_close(struct alarm *alarm)
{
	for (size_t i = 0; i < ALARM_FDS; i++)
		release_fd(&alarm->fds[i]);
}
