/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's notices that a step is short of memory. */
#include "plugins/task/cgroup2x/monitor/memory_events.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define OOM_CONTROL "memory.oom_control"
#define EVENTS "memory.events"
#define LOCAL_EVENTS "memory.events.local"
#define CGROUP_DEPTH_MAX 16

/*
 * The places in memory_events.fds on v1. Those for shortages must come first,
 * because STEP_RECLAIM also serves as their count.
 */
enum {
	STEP_OOM,
	JOB_OOM,
	ABOVE_OOM,
	STEP_RECLAIM,
	JOB_RECLAIM
};

/* The places in memory_events.fds on v2. */
enum {
	STEP_EVENTS,
	JOB_EVENTS
};

/* Returns an eventfd that the kernel signals for one file of a v1 cgroup. */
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

static int open_v1(const struct stepcg *cg, struct memory_events *events)
{
	scoped_close int above_fd = dir_open(cg->job_memory_fd, "..");
	int *fds = events->fds;
	int rc = 0;

	events->poll_events = POLLIN;
	events->oom_fds = STEP_RECLAIM;
	fds[STEP_OOM] = subscribe(cg->memory_fd, OOM_CONTROL, "");
	fds[JOB_OOM] = subscribe(cg->job_memory_fd, OOM_CONTROL, "");
	fds[ABOVE_OOM] = subscribe(above_fd, OOM_CONTROL, "");
	/* "local" asks for reclaim at this very limit, and not at one below. */
	fds[STEP_RECLAIM] =
		subscribe(cg->memory_fd, "memory.pressure_level", "low,local");
	fds[JOB_RECLAIM] = subscribe(cg->job_memory_fd, "memory.pressure_level",
				     "low,local");
	/*
	 * Only the descriptors for shortages are required. MIN() picks out the
	 * errno of one that has failed.
	 */
	for (int i = STEP_OOM; i <= ABOVE_OOM; i++)
		rc = MIN(rc, fds[i]);
	return rc;
}

static uint64_t take_count(int fd)
{
	eventfd_t count = 0;

	return fd >= 0 && eventfd_read(fd, &count) == 0 ? count : 0;
}

/*
 * v1 signals a shortage to the cgroup whose limit it is, and then to every
 * cgroup below that one. A level's own shortages are therefore its notices less
 * those of its parent. The lower level is read first, so that a notice which is
 * on its way down is never taken for that level's own.
 *
 * The removal of a cgroup is signalled in the same way, once its files have
 * gone. The check at the end tells that from a shortage.
 */
static int read_v1(const struct stepcg *cg, struct memory_events *events)
{
	uint64_t *notices = events->notices;
	uint64_t *shortages = events->shortages;
	uint64_t kills = 0;
	int rc = memory_count_kills(cg, &kills);

	notices[LEVEL_STEP] += take_count(events->fds[STEP_OOM]);
	notices[LEVEL_JOB] += take_count(events->fds[JOB_OOM]);
	notices[LEVEL_ABOVE] += take_count(events->fds[ABOVE_OOM]);
	events->reclaims += take_count(events->fds[STEP_RECLAIM]) +
			    take_count(events->fds[JOB_RECLAIM]);
	shortages[LEVEL_STEP] =
		MAX(shortages[LEVEL_STEP],
		    growth(notices[LEVEL_JOB], notices[LEVEL_STEP]));
	shortages[LEVEL_JOB] =
		MAX(shortages[LEVEL_JOB],
		    growth(notices[LEVEL_ABOVE], notices[LEVEL_JOB]));
	shortages[LEVEL_ABOVE] = notices[LEVEL_ABOVE];
	if (rc == 0)
		events->kills = kills;
	if (faccessat(cg->memory_fd, OOM_CONTROL, F_OK, 0) < 0)
		return last_error();
	return rc;
}

/*
 * Open the file that counts the events of this cgroup alone. Before Linux 5.2
 * there is no memory.events.local, and memory.events has those counts.
 */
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

/* The shortages at the limits of all the cgroups above the job. */
static uint64_t count_shortages_above(const struct stepcg *cg)
{
	scoped_close int fd = dir_open(cg->job_memory_fd, "..");
	uint64_t sum = 0;

	/* Stop at the root cgroup, which has no limit and no memory.events. */
	for (int i = 0; i < CGROUP_DEPTH_MAX && !faccessat(fd, EVENTS, F_OK, 0);
	     i++) {
		int parent = dir_open(fd, "..");

		add_local_shortages(fd, &sum);
		release_fd(&fd);
		fd = parent;
	}
	return sum;
}

static int open_v2(const struct stepcg *cg, struct memory_events *events)
{
	int lowest_fd;

	events->poll_events = POLLPRI;
	events->shortages[LEVEL_ABOVE] = count_shortages_above(cg);
	events->fds[STEP_EVENTS] = file_open(cg->memory_fd, EVENTS, O_RDONLY);
	/*
	 * The job's file is needed too. Reclaim and shortages at the job's
	 * limit do not show in the step's file; only the kill does.
	 */
	events->fds[JOB_EVENTS] = open_local_events(cg->job_memory_fd);
	lowest_fd = MIN(events->fds[STEP_EVENTS], events->fds[JOB_EVENTS]);
	return lowest_fd < 0 ? lowest_fd : 0;
}

static uint64_t count_reclaims(const char *content)
{
	return keyed_number(content, "high") + keyed_number(content, "max");
}

/*
 * The kernel counts a shortage before the kill that follows it. It also counts
 * a shortage in memory.events.local before it does in memory.events. This reads
 * in the opposite order, so it never sees a kill without its shortage, or a
 * shortage in the sum that is missing from the local count.
 *
 * The shortages within the step that are not its own were in an inner cgroup.
 * The levels above the job are read only when there has been a kill.
 */
static int read_v2(const struct stepcg *cg, struct memory_events *events)
{
	scoped_free char *step = NULL;
	scoped_free char *job = NULL;
	uint64_t kills = 0;
	uint64_t own = 0;
	uint64_t within;
	int rc = cg->local_events ? memory_count_kills(cg, &kills) : 0;

	keep_first_error(&rc, file_reread(events->fds[STEP_EVENTS], &step));
	keep_first_error(&rc, file_reread(events->fds[JOB_EVENTS], &job));
	if (rc < 0)
		return rc;
	within = keyed_number(step, "oom");
	if (within != events->notices[LEVEL_STEP]) {
		rc = add_local_shortages(cg->memory_fd, &own);
		if (rc < 0)
			return rc;
	}
	if (!cg->local_events)
		kills = keyed_number(step, "oom_kill");
	if (kills != events->kills) {
		uint64_t above = count_shortages_above(cg);

		events->shortages[LEVEL_ABOVE] =
			MAX(events->shortages[LEVEL_ABOVE], above);
	}
	events->kills = kills;
	events->reclaims = count_reclaims(step) + count_reclaims(job);
	events->shortages[LEVEL_JOB] = keyed_number(job, "oom");
	if (within != events->notices[LEVEL_STEP]) {
		events->notices[LEVEL_STEP] = within;
		events->shortages[LEVEL_STEP] = own;
		events->shortages[LEVEL_INNER] = MAX(
			events->shortages[LEVEL_INNER], growth(own, within));
	}
	return 0;
}

int memory_events_open(const struct stepcg *cg, struct memory_events *events)
{
	int rc;

	*events = (struct memory_events){ 0 };
	for (size_t i = 0; i < MEMORY_EVENTS_FDS; i++)
		events->fds[i] = -EBADF;
	rc = cg->hierarchy == HIERARCHY_V2 ? open_v2(cg, events) :
					     open_v1(cg, events);
	if (rc == 0)
		rc = memory_events_read(cg, events);
	if (rc < 0)
		memory_events_close(events);
	return rc;
}

int memory_events_read(const struct stepcg *cg, struct memory_events *events)
{
	return cg->hierarchy == HIERARCHY_V2 ? read_v2(cg, events) :
					       read_v1(cg, events);
}

void memory_events_close(struct memory_events *events)
{
	for (size_t i = 0; i < MEMORY_EVENTS_FDS; i++)
		release_fd(&events->fds[i]);
}
