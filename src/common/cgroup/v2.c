/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cgroup v2 back end. */
#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include "common/cgroup/backend.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define EVENTS "memory.events"
#define LOCAL_EVENTS "memory.events.local"
#define ANCESTORS_MAX 16

enum {
	STEP_EVENTS,
	JOB_EVENTS
};

static int open_dirs(struct stepcg *cg)
{
	cg->controller = "";
	cg->step_fd = backend_open_dir(cg, "", "");
	if (cg->step_fd < 0)
		return cg->step_fd;
	cg->user_fd = dir_open(cg->step_fd, "user");
	cg->memory_fd = dir_open(cg->step_fd, "user");
	cg->job_memory_fd = dir_open(cg->step_fd, "..");
	/* A step that is half made or half removed has no "user". */
	return backend_check_dirs(cg);
}

static int read_activity(const struct stepcg *cg, struct thrash_sample *sample)
{
	scoped_free char *stat = NULL;
	scoped_free char *pressure = NULL;
	int rc = file_read(cg->memory_fd, "memory.stat", &stat);

	if (rc < 0)
		return rc;
	backend_parse_activity(stat, "", sample);
	/* No PSI trigger: older kernels crash if its cgroup is removed. */
	if (file_read(cg->memory_fd, "memory.pressure", &pressure) == 0)
		sample->has_stall = text_number(
			text_after(strstr(pressure, "total="), "total="), 10,
			&sample->stall_us);
	return file_read_key(cg->user_fd, "cpu.stat", "user_usec",
			     &sample->user_us);
}

/* A kernel without the local file has no other kind. */
static int open_local_events(int dir_fd)
{
	int fd = file_open(dir_fd, LOCAL_EVENTS, O_RDONLY);

	return fd == -ENOENT ? file_open(dir_fd, EVENTS, O_RDONLY) : fd;
}

static int add_local_shortages(int dir_fd, uint64_t *sum)
{
	scoped_close int fd = open_local_events(dir_fd);
	scoped_free char *content = NULL;
	int rc = fd < 0 ? fd : file_reread(fd, &content);

	if (rc == 0)
		*sum += keyed_number(content, "oom");
	return rc;
}

static uint64_t count_shortages_above(const struct stepcg *cg)
{
	scoped_close int fd = dir_open(cg->job_memory_fd, "..");
	uint64_t sum = 0;

	/* The root cgroup has no limit, and no such file. */
	for (int i = 0; i < ANCESTORS_MAX && !faccessat(fd, EVENTS, F_OK, 0);
	     i++) {
		int parent = dir_open(fd, "..");

		add_local_shortages(fd, &sum);
		release_fd(&fd);
		fd = parent;
	}
	return sum;
}

static int open_alarm(const struct stepcg *cg, struct alarm *alarm)
{
	alarm->events = POLLPRI;
	alarm->shortages[LEVEL_ABOVE] = count_shortages_above(cg);
	alarm->fds[STEP_EVENTS] = file_open(cg->memory_fd, EVENTS, O_RDONLY);
	/* At the job's limit, only a kill shows in the step's own file. */
	alarm->fds[JOB_EVENTS] = open_local_events(cg->job_memory_fd);
	return MIN(MIN(alarm->fds[STEP_EVENTS], alarm->fds[JOB_EVENTS]), 0);
}

static uint64_t count_reclaims(const char *events)
{
	return keyed_number(events, "high") + keyed_number(events, "max");
}

/*
 * The kernel counts a shortage before its kill, and locally before it adds it
 * up. Reading in the opposite order never shows an effect without its cause.
 */
static int read_alarm(const struct stepcg *cg, struct alarm *alarm)
{
	scoped_free char *step = NULL;
	scoped_free char *job = NULL;
	uint64_t kills = 0;
	uint64_t own = 0;
	uint64_t within;
	int rc = cg->local_events ? memory_count_kills(cg, &kills) : 0;

	keep_first_error(&rc, file_reread(alarm->fds[STEP_EVENTS], &step));
	keep_first_error(&rc, file_reread(alarm->fds[JOB_EVENTS], &job));
	if (rc < 0)
		return rc;
	within = keyed_number(step, "oom");
	if (within != alarm->notices[LEVEL_STEP] &&
	    (rc = add_local_shortages(cg->memory_fd, &own)) < 0)
		return rc;
	if (!cg->local_events)
		kills = keyed_number(step, "oom_kill");
	if (kills != alarm->kills) {
		uint64_t above = count_shortages_above(cg);

		alarm->shortages[LEVEL_ABOVE] =
			MAX(alarm->shortages[LEVEL_ABOVE], above);
	}
	alarm->kills = kills;
	alarm->reclaims = count_reclaims(step) + count_reclaims(job);
	alarm->shortages[LEVEL_JOB] = keyed_number(job, "oom");
	if (within != alarm->notices[LEVEL_STEP]) {

		alarm->notices[LEVEL_STEP] = within;
		alarm->shortages[LEVEL_STEP] = own;
		alarm->shortages[LEVEL_INNER] =
			MAX(alarm->shortages[LEVEL_INNER], growth(own, within));
	}
	return 0;
}

const struct backend backend_v2 = {
	.controllers = (const char *const[]){ "", NULL },
	.threads_file = "cgroup.threads",
	.helpers_dir = "slurm",
	.stepd_procs = "slurm/cgroup.procs",
	.freezer_file = "cgroup.freeze",
	.frozen = "1",
	.thawed = "0",
	.kills_file = EVENTS,
	.usage_file = "memory.current",
	.limit_file = "memory.max",
	.peak_file = "memory.peak",
	.shmem_key = "shmem",
	.cache_keys = { "active_file", "inactive_file" },
	.open = open_dirs,
	.read_activity = read_activity,
	.alarm_open = open_alarm,
	.alarm_read = read_alarm,
};
