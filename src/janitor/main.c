/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x-janitor, which the plugins start from slurmd. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common/janitor_protocol.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "janitor/janitor.h"
#include "janitor/priority.h"
#include "janitor/report.h"
#include "janitor/slurm/controller.h"
#include "common/cgroup/job_lock.h"
#include "janitor/thresholds.h"

/*
 * Read the build's name and the configuration that slurmd has sent on standard
 * input. If either is missing or does not fit, say so and return false.
 */
static bool receive_config(struct node_config *config)
{
	char build[128] = "";

	if (recv(STDIN_FILENO, build, sizeof(build) - 1, MSG_DONTWAIT) <= 0) {
		puts(BUILD_NAME "\nThe plugins start this program from slurmd. "
				"See cgroup2x(8).");
		return false;
	}
	if (!strcmp(build, BUILD_NAME) &&
	    recv(STDIN_FILENO, config, sizeof(*config),
		 MSG_DONTWAIT | MSG_TRUNC) == (ssize_t)sizeof(*config))
		return true;
	printf(JANITOR_PATH " is of another build, " BUILD_NAME
			    ", than the plugins in slurmd, %s. Install them "
			    "together, and restart slurmd.\n",
	       build);
	return false;
}

/*
 * Take the lock that allows one janitor for each SlurmdSpoolDir, and wait for
 * it if need be. Its descriptor is left open, so that the lock lasts until this
 * process ends. If the lock cannot be made, the janitor runs without it.
 */
static void take_janitor_lock(const struct node_config *config,
			      struct reporter *reporter)
{
	if (job_lock_for_janitor(config->spool_dir, false) != -EAGAIN)
		return;
	report_log(reporter, REPORT_INFO,
		   "the janitor waits for an earlier one to let go of %s",
		   config->spool_dir);
	job_lock_for_janitor(config->spool_dir, true);
}

/*
 * Before Slurm 23.11, have slurmd check whether it has been reconfigured: see
 * janitor_protocol.h. Returns false if slurmd has closed the socket, because it
 * is gone or is replacing this janitor. With no reply in time, returns true.
 */
static bool has_current_config(void)
{
	struct pollfd link = { .fd = STDIN_FILENO, .events = POLLIN };
	char byte = 0;

	/* Drop any reply that came too late. */
	while (recv(STDIN_FILENO, &byte, 1, MSG_DONTWAIT) > 0)
		continue;
	send(STDIN_FILENO, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	return poll(&link, 1, JANITOR_REPLY_WAIT_MS) <= 0 ||
	       recv(STDIN_FILENO, &byte, 1, 0) > 0;
}

/* The main loop. It ends when slurmd closes the socket on standard input. */
static void serve(struct janitor *janitor, const struct node_config *config)
{
	struct pollfd fds[] = { { .fd = STDIN_FILENO, .events = POLLRDHUP },
				{ .fd = janitor_fd(janitor),
				  .events = POLLIN } };
	int timeout_ms = 0;

	for (;;) {
		int ready = poll(fds, COUNT_OF(fds), timeout_ms);

		if (ready >= 0 && fds[0].revents)
			return;
		/* The check asks slurmd, and waits for its reply. */
		if (config->reloads_in_place && !has_current_config())
			return;
		timeout_ms = clock_timeout_ms(janitor_run_due(janitor));
	}
}

int main(void)
{
	static struct node_config config;
	struct reporter *reporter;
	struct janitor *janitor;

	/*
	 * Die with slurmd. A janitor that is stopped or blocked would not
	 * notice that its socket has been closed.
	 */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "cg2x-janitor");
	fd_close_above(STDERR_FILENO);
	/*
	 * Have the kernel reap the children, since nothing here waits for one.
	 */
	signal(SIGCHLD, SIG_IGN);
	if (!receive_config(&config))
		return EXIT_FAILURE;
	priority_raise();
	reporter = janitor_reporter(&config);
	if (config.has_our_proctrack)
		controller_open(&config, reporter);
	take_janitor_lock(&config, reporter);
	janitor = janitor_create(&config, reporter);
	if (!janitor) {
		perror("cannot start");
		return EXIT_FAILURE;
	}
	serve(janitor, &config);
	janitor_destroy(janitor);
	return EXIT_SUCCESS;
}
