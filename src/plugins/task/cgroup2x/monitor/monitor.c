/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The monitor's thread: when it sleeps, and what it looks at when it wakes. */
#include "plugins/task/cgroup2x/monitor/monitor.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/room.h"
#include "common/cgroup/tree.h"
#include "common/policy/backoff.h"
#include "common/util/clock.h"
#include "common/util/errand.h"
#include "plugins/task/cgroup2x/monitor/forks.h"
#include "plugins/task/cgroup2x/monitor/oom.h"
#include "plugins/task/cgroup2x/monitor/thrashing.h"

#define CATCH_UP_MS 1000
#define STOP_MS 1000
/* The step counts as short of memory for this long after a sign of it. */
#define SHORT_MS 6000
#define TICK_MS 1000
/* v1 announces a shortage before it counts the kill, and not again after. */
#define KILL_DUE_MS 1000
#define KILL_DUE_TICK_MS 5
/* After this many wake-ups for mere reclaim, look only this often. */
#define RESTLESS_WAKES 25
#define RESTLESS_NAP_MS 400
/* This leaves time to tell of a kill within a second. */
#define ROOM_WAIT_MS 600
#define ROOM_NAP_CAP_MS 8

enum {
	FD_CALL,
	FD_FORKS,
	FD_SUSPEND,
	FD_ALARM,
	FD_COUNT = FD_ALARM + ALARM_FDS
};

struct monitor {
	struct watch *watch;
	struct errand *thread;
	int call_fd; /* to stop the thread, or to make it look */
	uint64_t baseline;
	atomic_bool stopping;
	bool stuck;

	pthread_mutex_t lock;
	pthread_cond_t looked;
	uint64_t kills_seen; /* under the lock */

	/* The thread's own, until it has stopped. */
	struct alarm alarm;
	struct room room;
	struct oom oom;
	struct thrashing thrashing;
	struct forks forks;
	int64_t short_ms; /* the last sign of a shortage */
	int64_t kill_due_ms;
	uint32_t idle_wakes;
};

static void release(void *data)
{
	struct monitor *monitor = data;

	alarm_close(&monitor->alarm);
	room_close(&monitor->room);
	oom_close(&monitor->oom);
	forks_close(&monitor->forks);
	release_fd(&monitor->call_fd);
	pthread_cond_destroy(&monitor->looked);
	pthread_mutex_destroy(&monitor->lock);
	free(monitor);
}

int monitor_create(struct monitor **monitor, struct watch *watch)
{
	struct monitor *made = calloc(1, sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	made->watch = watch;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->looked);
	room_open(&made->room, watch->cg);
	oom_open(&made->oom, watch);
	forks_open(&made->forks, watch);
	rc = alarm_open(watch->cg, &made->alarm);
	made->call_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (made->call_fd < 0)
		rc = last_error();
	if (rc < 0) {
		release(made);
		return rc;
	}
	/* A requeued job may be in the cgroup of its last run. */
	made->baseline = made->alarm.kills;
	if (watch_kills_step(watch))
		memory_kill_as_group(watch->cg);
	*monitor = made;
	return 0;
}

static bool saw_shortage(const struct alarm *before, const struct alarm *now)
{
	for (int level = 0; level < LEVEL_COUNT; level++)
		if (now->shortages[level] > before->shortages[level])
			return true;
	return false;
}

static void look(struct monitor *monitor)
{
	const struct alarm before = monitor->alarm;
	struct alarm *alarm = &monitor->alarm;
	int64_t now_ms;
	uint64_t kills;
	int rc;

	oom_before_reading(&monitor->oom);
	now_ms = clock_now_ms();
	rc = alarm_read(monitor->watch->cg, alarm);
	/* A file that has been removed is for ever ready. */
	if (tree_vanished(rc))
		alarm_close(alarm);
	else if (rc < 0 && rc != -EBADF)
		monitor->idle_wakes = RESTLESS_WAKES;
	kills = growth(before.kills, alarm->kills);
	oom_after_reading(&monitor->oom, &before, alarm, now_ms);

	if (kills || tree_vanished(rc)) {
		monitor->kill_due_ms = 0;
		monitor->idle_wakes = 0;
	} else if (saw_shortage(&before, alarm)) {
		monitor->kill_due_ms = now_ms + KILL_DUE_MS;
	}
	if (kills || alarm->reclaims != before.reclaims ||
	    monitor->kill_due_ms > now_ms) {
		monitor->short_ms = now_ms;
		monitor->idle_wakes +=
			!kills && monitor->idle_wakes < RESTLESS_WAKES;
	} else if (rc == 0) {
		monitor->idle_wakes = 0;
	}

	pthread_mutex_lock(&monitor->lock);
	monitor->kills_seen += kills;
	pthread_cond_broadcast(&monitor->looked);
	pthread_mutex_unlock(&monitor->lock);
}

static bool is_short(const struct monitor *monitor, int64_t now_ms)
{
	return monitor->short_ms && now_ms < monitor->short_ms + SHORT_MS;
}

static int64_t next_look_ms(const struct monitor *monitor, bool restless)
{
	int64_t now_ms = clock_now_ms();
	int64_t next_ms = oom_next_look_ms(&monitor->oom, now_ms);

	if (monitor->watch->cg->local_events && now_ms < monitor->kill_due_ms)
		return now_ms + KILL_DUE_TICK_MS;
	if (restless)
		return MIN(next_ms, now_ms + RESTLESS_NAP_MS);
	return is_short(monitor, now_ms) ? MIN(next_ms, now_ms + TICK_MS) :
					   next_ms;
}

/* Returns whether a fork has been refused. */
static bool doze(struct monitor *monitor)
{
	const struct alarm *alarm = &monitor->alarm;
	bool restless = monitor->idle_wakes >= RESTLESS_WAKES;
	struct pollfd fds[FD_COUNT] = {
		[FD_CALL] = { .fd = monitor->call_fd, .events = POLLIN },
		[FD_FORKS] = { .fd = monitor->forks.events_fd,
			       .events = POLLPRI },
		[FD_SUSPEND] = { .fd = monitor->oom.storms.suspend_fd,
				 .events = POLLPRI },
	};
	nfds_t count = FD_ALARM + (restless ? alarm->calm_count : ALARM_FDS);
	eventfd_t calls;

	for (size_t i = 0; i < ALARM_FDS; i++)
		fds[FD_ALARM + i] = (struct pollfd){ .fd = alarm->fds[i],
						     .events = alarm->events };
	if (poll(fds, count,
		 clock_timeout_ms(next_look_ms(monitor, restless))) < 0)
		clock_nap_ms(KILL_DUE_TICK_MS);
	if (fds[FD_CALL].revents)
		eventfd_read(monitor->call_fd, &calls);
	return fds[FD_FORKS].revents;
}

/*
 * A look allocates, and so joins in any shortage of the job's. If it asks again
 * while the victim is half gone, the kernel kills a second process for it.
 *
 * Only a job that stays full of page cache is safe to look at without a wait.
 * One that is running out may have some too, but not for long.
 */
static void await_room(struct monitor *monitor)
{
	struct room *room = &monitor->room;
	int64_t until_ms = clock_now_ms() + ROOM_WAIT_MS;

	if (watch_kills_step(monitor->watch) ||
	    (monitor->idle_wakes >= RESTLESS_WAKES && room_can_be_made(room)))
		return;
	for (uint32_t attempt = 0; !monitor->stopping && !room_is_left(room);
	     attempt++) {
		if (clock_now_ms() >= until_ms) {
			/* A nap on top of each wait would delay the news. */
			monitor->idle_wakes =
				room_can_be_made(room) ? RESTLESS_WAKES : 0;
			return;
		}
		clock_nap_ms(backoff_interval_ms(1, ROOM_NAP_CAP_MS, attempt));
	}
}

static void finish(struct monitor *monitor)
{
	look(monitor);
	oom_finish(&monitor->oom);
	forks_check(&monitor->forks, monitor->watch);
}

static void run(void *data)
{
	struct monitor *monitor = data;

	thread_name("cg2x-monitor");
	for (;;) {
		bool fork_refused = doze(monitor);

		await_room(monitor);
		if (monitor->stopping)
			break;
		look(monitor);
		if (fork_refused)
			forks_check(&monitor->forks, monitor->watch);
		if (is_short(monitor, clock_now_ms()))
			thrashing_check(&monitor->thrashing, monitor->watch);
	}
	finish(monitor);
}

int monitor_start(struct monitor *monitor)
{
	if (!monitor || monitor->thread || monitor->stopping)
		return -EINVAL;
	return errand_start(&monitor->thread, run, release, monitor);
}

/* The larger count is right: a sum can lose a cgroup that was removed. */
static uint64_t count_kills(struct monitor *monitor, uint64_t *seen)
{
	uint64_t counted = 0;

	memory_count_kills(monitor->watch->cg, &counted);
	pthread_mutex_lock(&monitor->lock);
	*seen = monitor->kills_seen;
	pthread_mutex_unlock(&monitor->lock);
	return MAX(*seen, growth(monitor->baseline, counted));
}

uint64_t monitor_kills(struct monitor *monitor)
{
	uint64_t seen = 0;

	return monitor ? growth(victims_counted_twice(&monitor->oom.victims),
				count_kills(monitor, &seen)) :
			 0;
}

void monitor_catch_up(struct monitor *monitor)
{
	int64_t until_ms = clock_now_ms() + CATCH_UP_MS;
	uint64_t seen = 0;
	uint64_t kills;

	if (!monitor || !monitor->thread || monitor->stopping || monitor->stuck)
		return;
	kills = count_kills(monitor, &seen);
	if (kills == seen)
		return;
	eventfd_write(monitor->call_fd, 1);
	pthread_mutex_lock(&monitor->lock);
	while (monitor->kills_seen < kills && !monitor->stuck)
		monitor->stuck = !condition_wait(&monitor->looked,
						 &monitor->lock, until_ms);
	pthread_mutex_unlock(&monitor->lock);
}

enum victimhood monitor_victimhood(struct monitor *monitor, pid_t pid)
{
	uint64_t seen = 0;

	return monitor ? victims_include(&monitor->oom.victims, pid,
					 count_kills(monitor, &seen)) :
			 VICTIM_MAYBE;
}

static bool has_stopped(struct monitor *monitor, int64_t until_ms)
{
	return !monitor->thread || errand_wait(monitor->thread, until_ms);
}

int monitor_stop(struct monitor *monitor)
{
	if (!monitor)
		return 0;
	if (atomic_exchange(&monitor->stopping, true))
		return has_stopped(monitor, 0) ? 0 : -ETIMEDOUT;
	if (!monitor->thread)
		finish(monitor);
	eventfd_write(monitor->call_fd, 1);
	if (has_stopped(monitor, clock_now_ms() + STOP_MS))
		return 0;
	stepcg_pause(monitor->watch->cg, false);
	return -ETIMEDOUT;
}

void monitor_record_rest(struct monitor *monitor)
{
	uint64_t seen = 0;

	if (monitor && monitor->stopping && has_stopped(monitor, 0) &&
	    count_kills(monitor, &seen) > seen)
		finish(monitor);
}

void monitor_destroy(struct monitor *monitor)
{
	if (!monitor)
		return;
	monitor_stop(monitor);
	if (monitor->thread)
		errand_drop(monitor->thread);
	else
		release(monitor);
}
