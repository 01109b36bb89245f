/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cgroup v1 back end. */
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "common/cgroup/backend.h"
#include "common/cgroup/tree.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define OOM_CONTROL "memory.oom_control"

enum {
	STEP_OOM,
	JOB_OOM,
	ABOVE_OOM,
	STEP_RECLAIM,
	JOB_RECLAIM
};

static int open_dirs(struct stepcg *cg)
{
	cg->controller = "freezer";
	cg->step_fd = backend_open_dir(cg, cg->controller, "");
	/* Beside a proctrack plugin that uses no cgroups. */
	if (cg->step_fd == -ENOENT) {
		cg->controller = "memory";
		cg->step_fd = backend_open_dir(cg, cg->controller, "");
	}
	if (cg->step_fd < 0)
		return cg->step_fd;
	cg->user_fd = dir_open(cg->step_fd, ".");
	cg->memory_fd = backend_open_dir(cg, "memory", "");
	cg->job_memory_fd = backend_open_dir(cg, "memory", "/..");
	return backend_check_dirs(cg);
}

/* A step has a cpuacct cgroup only under jobacct_gather/cgroup. */
static uint64_t sum_user_time_us(const struct stepcg *cg)
{
	scoped_pidlist struct pidlist list = { 0 };
	uint64_t sum_us = 0;

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++) {
		struct proc_stat stat;

		if (proc_stat_read(list.pids[i], &stat) == 0)
			sum_us += stat.user_us;
	}
	return sum_us;
}

static int read_activity(const struct stepcg *cg, struct thrash_sample *sample)
{
	scoped_free char *stat = NULL;
	int rc = file_read(cg->memory_fd, "memory.stat", &stat);

	if (rc < 0)
		return rc;
	backend_parse_activity(stat, "total_", sample);
	sample->user_us = sum_user_time_us(cg);
	return 0;
}

/* An eventfd that the kernel signals for one file of a cgroup. */
static int subscribe(int dir_fd, const char *file, const char *argument)
{
	scoped_close int watched = file_open(dir_fd, file, O_RDONLY);
	struct text request = { 0 };
	int fd;
	int rc;

	if (watched < 0)
		return watched;
	fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (fd < 0)
		return last_error();
	text_add(&request, "%d %d %s", fd, watched, argument);
	rc = file_write(dir_fd, "cgroup.event_control", request.str);
	if (rc < 0)
		close(fd);
	return rc < 0 ? rc : fd;
}

static int open_alarm(const struct stepcg *cg, struct alarm *alarm)
{
	scoped_close int above_fd = dir_open(cg->job_memory_fd, "..");
	int *fds = alarm->fds;

	alarm->events = POLLIN;
	alarm->calm_count = STEP_RECLAIM;
	fds[STEP_OOM] = subscribe(cg->memory_fd, OOM_CONTROL, "");
	fds[JOB_OOM] = subscribe(cg->job_memory_fd, OOM_CONTROL, "");
	fds[ABOVE_OOM] = subscribe(above_fd, OOM_CONTROL, "");
	/* "local": reclaim at this very limit, and not at one below it. */
	fds[STEP_RECLAIM] =
		subscribe(cg->memory_fd, "memory.pressure_level", "low,local");
	fds[JOB_RECLAIM] = subscribe(cg->job_memory_fd, "memory.pressure_level",
				     "low,local");
	return MIN(MIN(fds[STEP_OOM], fds[JOB_OOM]), MIN(fds[ABOVE_OOM], 0));
}

static uint64_t drain(int fd)
{
	eventfd_t count = 0;

	return fd >= 0 && eventfd_read(fd, &count) == 0 ? count : 0;
}

/*
 * A shortage is signalled to the cgroup whose limit it is, and then to all
 * below. So a level's own shortages are its notices less its parent's, read in
 * that order. Removal is signalled in the same way, once the files have gone.
 */
static int read_alarm(const struct stepcg *cg, struct alarm *alarm)
{
	uint64_t *notices = alarm->notices;
	uint64_t *shortages = alarm->shortages;
	uint64_t kills = 0;
	int rc = memory_count_kills(cg, &kills);

	notices[LEVEL_STEP] += drain(alarm->fds[STEP_OOM]);
	notices[LEVEL_JOB] += drain(alarm->fds[JOB_OOM]);
	notices[LEVEL_ABOVE] += drain(alarm->fds[ABOVE_OOM]);
	alarm->reclaims += drain(alarm->fds[STEP_RECLAIM]) +
			   drain(alarm->fds[JOB_RECLAIM]);
	shortages[LEVEL_STEP] =
		MAX(shortages[LEVEL_STEP],
		    growth(notices[LEVEL_JOB], notices[LEVEL_STEP]));
	shortages[LEVEL_JOB] =
		MAX(shortages[LEVEL_JOB],
		    growth(notices[LEVEL_ABOVE], notices[LEVEL_JOB]));
	shortages[LEVEL_ABOVE] = notices[LEVEL_ABOVE];
	if (rc == 0)
		alarm->kills = kills;
	if (faccessat(cg->memory_fd, OOM_CONTROL, F_OK, 0) < 0)
		return last_error();
	return rc;
}

const struct backend backend_v1 = {
	.controllers = (const char *const[]){ "freezer", "memory", "cpuset",
					      "devices", "cpuacct", NULL },
	.threads_file = "tasks",
	.stepd_procs = "../cgroup.procs",
	.freezer_file = "freezer.state",
	.frozen = "FROZEN",
	.thawed = "THAWED",
	.kills_file = OOM_CONTROL,
	.usage_file = "memory.usage_in_bytes",
	.limit_file = "memory.limit_in_bytes",
	.peak_file = "memory.max_usage_in_bytes",
	.shmem_key = "total_shmem",
	.cache_keys = { "total_active_file", "total_inactive_file" },
	.open = open_dirs,
	.read_activity = read_activity,
	.alarm_open = open_alarm,
	.alarm_read = read_alarm,
};
