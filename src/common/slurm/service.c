/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plugin's one thread in slurmd. */
#include "common/slurm/service.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "common/slurm/compat.h"
#include "common/util/clock.h"
#include "common/util/errand.h"

/* slurmd has not loaded its authentication plugin yet in init(). */
#define FIRST_ROUND_MS 1000
#define STOP_WAIT_MS 500

/* Fork handlers take no argument. Each plugin has its own copy of this. */
static struct {
	const struct service_work *work;
	struct errand *thread;
	int stop_fd;
	pid_t first_session;
	bool may_daemonize;

	unsigned int generation;
} service = { .stop_fd = -EBADF };

static _Thread_local bool forking_on_main;

static void run(void *data)
{
	const struct service_work *work = service.work;
	struct pollfd stop = { .fd = service.stop_fd, .events = POLLIN };
	int64_t sleep_ms = FIRST_ROUND_MS;
	void *state = NULL;

	(void)data;
	thread_name(work->name);
	while (poll(&stop, 1, (int)sleep_ms) <= 0) {
		if (!state && work->create)
			state = work->create();
		if (state || !work->create)
			sleep_ms = work->round(state);
	}
	if (state)
		work->destroy(state);
}

static int launch(void)
{
	service.thread = NULL;
	service.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (service.stop_fd < 0)
		return last_error();
	return errand_start(&service.thread, run, NULL, NULL);
}

static void before_fork(void)
{
	forking_on_main = thread_is_main();
}

/*
 * Before 24.11 slurmd becomes a daemon after init(): its main thread forks,
 * starts a session and forks again, and our thread stays behind. Launching a
 * step looks the same, but is never the work of the main thread.
 */
static void in_child(void)
{
	if (!forking_on_main || ++service.generation > 2)
		service.may_daemonize = false;
	if (!service.may_daemonize || service.generation < 2 ||
	    getsid(0) == service.first_session)
		return;
	service.may_daemonize = false;
	release_fd(&service.stop_fd);
	launch();
}

int service_start(const struct service_work *work)
{
	service.work = work;
	service.first_session = getsid(0);
	service.may_daemonize = compat_may_daemonize_later();
	if (service.may_daemonize)
		pthread_atfork(before_fork, NULL, in_child);
	return launch();
}

void service_stop(void)
{
	if (!service.thread)
		return;
	eventfd_write(service.stop_fd, 1);
	if (errand_wait(service.thread, clock_now_ms() + STOP_WAIT_MS))
		release_fd(&service.stop_fd);
	errand_drop(service.thread);
	service.thread = NULL;
}
