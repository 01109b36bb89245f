/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The monitor's thread: when it sleeps, and what it looks at when it wakes. */
#include "plugins/task/cgroup2x/monitor/monitor.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "common/cgroup/hold.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/tree.h"
#include "common/util/async_call.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/memory_signal/watch.h"
#include "plugins/task/cgroup2x/monitor/headroom.h"
#include "plugins/task/cgroup2x/monitor/pace.h"
#include "plugins/task/cgroup2x/monitor/thresholds.h"
#include "plugins/task/cgroup2x/oom/oom.h"
#include "plugins/task/cgroup2x/oom/report.h"
#include "plugins/task/cgroup2x/pids_limit/cap.h"
#include "plugins/task/cgroup2x/thrash/detector.h"

/*
 * The places of the descriptors in the thread's poll(). FD_MEMORY must come
 * last, because await_event() leaves out memory descriptors by polling fewer.
 */
enum {
	FD_CALL, /* another thread wants a look, or a stop */
	FD_PIDS, /* the process cap has refused a fork */
	FD_SUSPEND, /* the step has been suspended or resumed */
	FD_SCAN_EXITS, /* a child in a retry loop has exited */
	FD_SCAN_SRUNS, /* another step of the job has had an OOM kill */
	FD_MEMORY, /* the first of MEMORY_EVENTS_FDS memory descriptors */
	FD_COUNT = FD_MEMORY + MEMORY_EVENTS_FDS
};

struct monitor {
	struct step *step;
	struct async_call *thread;
	int call_fd; /* an eventfd, to make the thread look or stop */
	uint64_t baseline; /* the kernel's count of kills at the creation */
	atomic_bool stopping;
	bool stuck; /* true once monitor_catch_up() has timed out */

	pthread_mutex_t lock;
	pthread_cond_t looked; /* signalled after each look */
	uint64_t kills_seen; /* the kills that looks have seen; under lock */

	/*
	 * Until the thread has stopped, only it uses the rest. The exceptions
	 * are oom.victims and headroom, which other threads use too. Each of
	 * those has a lock of its own.
	 */
	struct memory_events events;
	struct headroom headroom;
	struct oom oom;
	struct thrash_detector thrash;
	struct pids_watch pids;
	struct memory_watch watch;
	struct monitor_pace pace;
};

static void free_monitor(void *data)
{
	struct monitor *monitor = data;

	memory_events_close(&monitor->events);
	headroom_close(&monitor->headroom);
	oom_close(&monitor->oom);
	pids_watch_close(&monitor->pids);
	release_fd(&monitor->call_fd);
	pthread_cond_destroy(&monitor->looked);
	pthread_mutex_destroy(&monitor->lock);
	free(monitor);
}

int monitor_create(struct monitor **monitor, struct step *step)
{
	struct monitor *made = calloc(1, sizeof(*made));
	int rc;

	if (!made)
		return -ENOMEM;
	made->step = step;
	pthread_mutex_init(&made->lock, NULL);
	condition_init(&made->looked);
	headroom_open(&made->headroom, step->cg);
	oom_open(&made->oom, step);
	pids_watch_open(&made->pids, step);
	rc = memory_events_open(step->cg, &made->events);
	made->call_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (made->call_fd < 0)
		rc = last_error();
	if (rc < 0) {
		free_monitor(made);
		return rc;
	}
	/* A requeued job can reuse a cgroup whose counter is not at 0. */
	made->baseline = made->events.kills;
	if (oom_kills_as_group(step))
		memory_kill_as_group(step->cg);
	*monitor = made;
	return 0;
}

bool monitor_reads_kernel_log(const struct monitor *monitor)
{
	return monitor->oom.victims.log_fd >= 0;
}

static bool saw_shortage(const struct memory_events *before,
			 const struct memory_events *now)
{
	for (int level = 0; level < LEVEL_COUNT; level++)
		if (now->shortages[level] > before->shortages[level])
			return true;
	return false;
}

/* Read the counters, and act on what has changed since the last look. */
static void look(struct monitor *monitor)
{
	const struct memory_events before = monitor->events;
	struct memory_events *events = &monitor->events;
	int64_t now_ms;
	uint64_t kills;
	bool cgroup_is_gone;
	int rc;

	oom_before_reading(&monitor->oom);
	now_ms = clock_now_ms();
	rc = memory_events_read(monitor->step->cg, events);
	/*
	 * poll() would report the file of a removed cgroup as ready for ever.
	 */
	if (tree_vanished(rc))
		memory_events_close(events);
	kills = growth(before.kills, events->kills);
	oom_after_reading(&monitor->oom, &before, events, now_ms);
	/* -EBADF means that an earlier look has closed the descriptors. */
	cgroup_is_gone = tree_vanished(rc) || rc == -EBADF;
	pace_add_reading(&monitor->pace,
			 &(struct pace_reading){
				 .kills = kills,
				 .shortage = saw_shortage(&before, events),
				 .reclaim = events->reclaims != before.reclaims,
				 .cgroup_is_gone = cgroup_is_gone,
				 .failed = rc < 0 && !cgroup_is_gone,
			 },
			 now_ms);

	pthread_mutex_lock(&monitor->lock);
	monitor->kills_seen += kills;
	pthread_cond_broadcast(&monitor->looked);
	pthread_mutex_unlock(&monitor->lock);
}

/* When the next look is due if no descriptor fires, or NEVER_MS. */
static int64_t next_look_ms(const struct monitor *monitor)
{
	const struct step *step = monitor->step;
	int64_t now_ms = clock_now_ms();
	int64_t next_ms = oom_next_look_ms(&monitor->oom, now_ms);
	int64_t paced_ms =
		pace_next_ms(&monitor->pace, step->cg->local_events, now_ms);

	if (step->kill_ms)
		next_ms = MIN(next_ms, step->kill_ms);
	next_ms = MIN(next_ms, paced_ms);
	return MIN(next_ms, memory_watch_next_ms(&monitor->watch, step));
}

/*
 * Have the plugin's threads check for headroom before they use a file: see
 * headroom_keep(). That is done only in a step that has had a kill, since only
 * such a step is likely to be in the midst of another.
 */
static void guard_allocations(struct monitor *monitor)
{
	if (monitor->events.kills > monitor->baseline && !monitor->step->ended)
		headroom_keep(&monitor->headroom);
}

/* How many of the two FD_SCAN_* descriptors have fired. */
static int count_scan_events(const struct pollfd *fds)
{
	int count = 0;

	if (fds[FD_SCAN_EXITS].revents)
		count++;
	if (fds[FD_SCAN_SRUNS].revents)
		count++;
	return count;
}

/*
 * Sleep until a look is due, by its time or by a descriptor. During a storm,
 * the storm limiter (see storm/limiter.h) scans the step's processes here in
 * between. Its scans have their own timer and the two FD_SCAN_* descriptors,
 * and none of those causes a look.
 */
static void sleep_until_look(struct monitor *monitor, struct pollfd *fds,
			     nfds_t count)
{
	const int64_t look_ms = next_look_ms(monitor);
	struct headroom *headroom = &monitor->headroom;
	struct limiter *limiter = &monitor->oom.limiter;
	int scan_events = 0;
	int ready;

	do {
		int64_t wake_ms;

		guard_allocations(monitor);
		if (scan_events ||
		    clock_now_ms() >= limiter_next_scan_ms(limiter))
			limiter_scan(limiter, monitor->events.kills,
				     headroom_is_left(headroom) ||
					     headroom_without_cache(headroom));
		fds[FD_SCAN_EXITS].fd = limiter_exit_fd(limiter);
		wake_ms = MIN(look_ms, limiter_next_scan_ms(limiter));
		ready = poll(fds, count, clock_timeout_ms(wake_ms));
		scan_events = count_scan_events(fds);
		/* Go on if poll() timed out, or only FD_SCAN_* fired. */
	} while (ready == scan_events && clock_now_ms() < look_ms);
	/* Do not spin if poll() keeps failing. */
	if (ready < 0)
		clock_sleep_ms(KILL_DUE_POLL_MS);
}

/* Sleep until a look is due. Returns whether the cap has refused a fork. */
static bool await_event(struct monitor *monitor)
{
	const struct memory_events *events = &monitor->events;
	bool is_on_timer = pace_is_polling(&monitor->pace);
	struct pollfd fds[FD_COUNT] = {
		[FD_CALL] = { .fd = monitor->call_fd, .events = POLLIN },
		[FD_PIDS] = { .fd = monitor->pids.events_fd,
			      .events = POLLPRI },
		[FD_SUSPEND] = { .fd = monitor->oom.limiter.suspend_fd,
				 .events = POLLPRI },
		[FD_SCAN_EXITS] = { .events = POLLIN },
		[FD_SCAN_SRUNS] = { .fd = monitor->oom.limiter.sruns.fds[0],
				    .events = POLLIN },
	};
	/* With looks on a timer, leave out the descriptors for reclaim. */
	nfds_t count =
		FD_MEMORY + (is_on_timer ? events->oom_fds : MEMORY_EVENTS_FDS);
	eventfd_t calls;

	for (size_t i = 0; i < MEMORY_EVENTS_FDS; i++)
		fds[FD_MEMORY + i] =
			(struct pollfd){ .fd = events->fds[i],
					 .events = events->poll_events };
	sleep_until_look(monitor, fds, count);
	if (fds[FD_CALL].revents)
		eventfd_read(monitor->call_fd, &calls);
	return fds[FD_PIDS].revents;
}

/*
 * Wait until the job is clear of its limit, for HEADROOM_WAIT_MS at most. A
 * look allocates memory under that limit. If an allocation fails while a victim
 * is half gone, the kernel kills a second process for it.
 *
 * There is no wait in two cases. One is a step that ends at its first kill
 * anyway. The other is a job that stays full of page cache, which the kernel
 * can drop. Having some cache is not enough, because a job that is running out
 * of memory soon loses it. The job must also have reclaimed for long enough to
 * be polled.
 */
static void await_headroom(struct monitor *monitor)
{
	struct headroom *headroom = &monitor->headroom;
	int64_t until_ms = clock_now_ms() + HEADROOM_WAIT_MS;

	if (step_ends_at_first_kill(monitor->step) ||
	    (pace_is_polling(&monitor->pace) &&
	     headroom_without_cache(headroom)))
		return;
	for (uint32_t attempt = 0;
	     !monitor->stopping && !headroom_is_left(headroom); attempt++) {
		if (clock_now_ms() >= until_ms) {
			/*
			 * If page cache fills the job, start polling, so that
			 * later looks skip this wait. If not, go back to the
			 * kernel's wake-ups. Otherwise the report of a kill
			 * would wait for the timer as well as for headroom.
			 */
			pace_set_polling(&monitor->pace,
					 headroom_without_cache(headroom));
			return;
		}
		clock_sleep_ms(
			backoff_interval_ms(1, HEADROOM_POLL_CAP_MS, attempt));
	}
}

/* The last look, and the reports that have been put off. */
static void finish(struct monitor *monitor)
{
	look(monitor);
	oom_finish(&monitor->oom);
	pids_watch_check(&monitor->pids, monitor->step);
}

static void run(void *data)
{
	struct monitor *monitor = data;

	thread_name("cg2x-monitor");
	for (;;) {
		bool fork_refused = await_event(monitor);
		/*
		 * The step's shortage is judged as of this moment. If the job
		 * is above memory.high, the kernel throttles this thread too,
		 * and the look can outlast SHORT_OF_MEMORY_MS.
		 */
		const int64_t woken_ms = clock_now_ms();

		await_headroom(monitor);
		if (monitor->stopping)
			break;
		guard_allocations(monitor);
		look(monitor);
		memory_watch_check(&monitor->watch, monitor->step);
		if (fork_refused)
			pids_watch_check(&monitor->pids, monitor->step);
		if (pace_is_short(&monitor->pace, woken_ms))
			thrash_detector_check(&monitor->thrash, monitor->step);
		step_kill_when_due(monitor->step, clock_now_ms());
	}
	finish(monitor);
}

int monitor_start(struct monitor *monitor)
{
	if (monitor->thread || monitor->stopping)
		return -EINVAL;
	return async_call_start(&monitor->thread, run, free_monitor, monitor);
}

/*
 * The step's kills since the monitor was created. *seen gets the number that
 * looks have dealt with. With local_events, the kernel's count loses the kills
 * of a cgroup that is removed. So *seen can exceed that count, and the larger
 * of them is returned.
 */
static uint64_t count_kills(struct monitor *monitor, uint64_t *seen)
{
	uint64_t counted = 0;

	memory_count_kills(monitor->step->cg, &counted);
	pthread_mutex_lock(&monitor->lock);
	*seen = monitor->kills_seen;
	pthread_mutex_unlock(&monitor->lock);
	return MAX(*seen, growth(monitor->baseline, counted));
}

uint64_t monitor_kills(struct monitor *monitor)
{
	uint64_t seen = 0;

	return growth(victims_counted_twice(&monitor->oom.victims),
		      count_kills(monitor, &seen));
}

void monitor_catch_up(struct monitor *monitor)
{
	int64_t until_ms = clock_now_ms() + MONITOR_WAIT_MS;
	uint64_t seen = 0;
	uint64_t kills;

	if (!monitor->thread || monitor->stopping || monitor->stuck)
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

enum was_victim monitor_was_victim(struct monitor *monitor, pid_t pid)
{
	uint64_t seen = 0;

	return victims_include(&monitor->oom.victims, pid,
			       count_kills(monitor, &seen));
}

static bool has_stopped(struct monitor *monitor, int64_t until_ms)
{
	return !monitor->thread || async_call_wait(monitor->thread, until_ms);
}

int monitor_stop(struct monitor *monitor)
{
	if (atomic_exchange(&monitor->stopping, true))
		return has_stopped(monitor, 0) ? 0 : -ETIMEDOUT;
	if (!monitor->thread)
		finish(monitor);
	eventfd_write(monitor->call_fd, 1);
	if (has_stopped(monitor, clock_now_ms() + MONITOR_WAIT_MS))
		return 0;
	/* The stuck thread cannot end its holds, so that is done here. */
	hold_end(monitor->step->cg);
	return -ETIMEDOUT;
}

void monitor_report_late_kills(struct monitor *monitor)
{
	uint64_t seen = 0;

	if (monitor->stopping && has_stopped(monitor, 0) &&
	    count_kills(monitor, &seen) > seen)
		finish(monitor);
}

void monitor_destroy(struct monitor *monitor)
{
	if (!monitor)
		return;
	monitor_stop(monitor);
	if (monitor->thread)
		async_call_drop(monitor->thread);
	else
		free_monitor(monitor);
}
