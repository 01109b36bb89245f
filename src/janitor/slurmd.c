/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the plugins start in slurmd: the janitor's thread, and tracing. */
#include "janitor/slurmd.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "common/slurm/compat.h"
#include "common/util/clock.h"
#include "common/util/async_call.h"
#include "janitor/janitor.h"
#include "common/util/thread.h"
#include "common/cgroup/features.h"
#include "common/proc/trace.h"
#include "common/thresholds.h"

/* Fork handlers take no argument. */
static struct {
	struct site site;
	int64_t started_ms;
	struct async_call *thread;
	int stop_fd;
	pid_t first_session;
	bool may_daemonize;
	unsigned int generation;
} service = { .stop_fd = -EBADF };

static _Thread_local bool forking_on_main;

static void log_failure(int rc)
{
	error("cgroup2x: the janitor cannot start: %s", error_word(rc).str);
}

static void run(void *data)
{
	struct pollfd fds[] = { { .fd = service.stop_fd, .events = POLLIN },
				{ .events = POLLIN } };
	struct janitor *janitor;

	(void)data;
	thread_name("cg2x-janitor");
	if (poll(fds, 1, JANITOR_START_DELAY_MS) > 0)
		return;
	janitor = janitor_create(&service.site, service.started_ms);
	if (!janitor) {
		log_failure(last_error());
		return;
	}
	fds[1].fd = janitor_fd(janitor);
	while (!fds[0].revents)
		poll(fds, COUNT_OF(fds),
		     clock_timeout_ms(janitor_attend(janitor)));
	janitor_destroy(janitor);
}

static void launch(void)
{
	int rc;

	service.thread = NULL;
	service.stop_fd = eventfd(0, EFD_CLOEXEC);
	rc = service.stop_fd < 0 ?
		     last_error() :
		     async_call_start(&service.thread, run, NULL, NULL);
	if (rc < 0)
		log_failure(rc);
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

static void start_janitor(void)
{
	service.started_ms = clock_now_ms();
	service.first_session = getsid(0);
	service.may_daemonize = compat_may_daemonize_later();
	if (service.may_daemonize)
		pthread_atfork(before_fork, NULL, in_child);
	launch();
}

static int load_site(enum feature first, enum feature end)
{
	const struct site *site = &service.site;
	int rc = site_load(&service.site);

	for (enum feature feature = first; rc == 0 && feature < end;
	     feature++) {
		if (feature_info(feature)->is_privilege)
			feature_forget_lack(feature, site->spool_dir);
		if (!feature_is_present(feature, site->layout.hierarchy,
					site->layout.mount))
			site_tell_lack(site, feature);
	}
	return rc;
}

int janitor_start_for_proctrack(void)
{
	int rc = load_site(0, FEATURE_FIRST_OF_TASK);

	if (rc == 0)
		start_janitor();
	return rc;
}

int janitor_start_for_task(void)
{
	const struct site *site = &service.site;
	int rc = load_site(FEATURE_FIRST_OF_TASK, FEATURE_COUNT);

	if (rc < 0)
		return rc;
	if (!site->settings.value[SETTING_TRACE_KILLS])
		trace_stop();
	else if (proc_has_own_pids())
		error("cgroup2x: TraceKills=yes has no effect in a pid "
		      "namespace");
	else if ((rc = trace_start()) < 0)
		error("cgroup2x: TraceKills=yes has no effect: cannot set up "
		      "tracing in /sys/kernel/tracing: %s",
		      error_word(rc).str);
	if (site->has_our_proctrack)
		return 0;
	if (site->layout.hierarchy == HIERARCHY_V1)
		info("cgroup2x: on cgroup v1 a storm is slowed only beside "
		     "proctrack/cgroup2x");
	/* Somebody has to free what a dead slurmstepd held, and run the
	 * program.
	 */
	if (site->layout.hierarchy == HIERARCHY_V2 || site_event_program(site))
		start_janitor();
	return 0;
}

/* The tracing instance stays, for the steps that outlive this slurmd. */
void janitor_stop(void)
{
	if (!service.thread)
		return;
	eventfd_write(service.stop_fd, 1);
	if (async_call_wait(service.thread,
			    clock_now_ms() + JANITOR_STOP_WAIT_MS))
		release_fd(&service.stop_fd);
	async_call_drop(service.thread);
	service.thread = NULL;
}
