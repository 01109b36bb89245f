/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting the janitor from slurmd. */
#include "common/slurm/janitor_start.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/cgroup/features.h"
#include "common/janitor_protocol.h"
#include "common/slurm/compat.h"
#include "common/slurm/daemon.h"
#include "common/slurm/thresholds.h"
#include "common/util/async_call.h"
#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "common/util/program.h"

enum relay_end {
	HAS_ENDED, /* the janitor has gone, or the time is up */
	MUST_RELOAD, /* slurmd has been reconfigured in place */
	MUST_STOP, /* janitor_stop() has been called */
};

/*
 * This is global because start_if_daemon(), a fork handler, gets no argument.
 */
static struct {
	struct node_config config;
	char **environment; /* a copy of slurmd's, for the janitor */
	struct async_call *thread; /* runs supervise() */
	int stop_fd; /* an eventfd that tells the thread to stop */
	int log_fds[2]; /* slurmd's end of the log socket, and the janitor's */
	/* True if start_if_daemon() has yet to start the thread. */
	bool awaits_daemon;
	pid_t first_session; /* slurmd's session before it became a daemon */
} slurmd;

static void log_waiting_lines(void)
{
	char line[TEXT_SIZE + 2];
	ssize_t length;

	while ((length = recv(slurmd.log_fds[0], line, sizeof(line) - 1,
			      MSG_DONTWAIT)) > 0) {
		line[length] = '\0';
		line[strcspn(line, "\n")] = '\0';
		if (*line >= '0' + REPORT_DEBUG && *line <= '0' + REPORT_ERROR)
			daemon_log((enum report_level)(*line - '0'), line + 1);
		else if (*line)
			error("cgroup2x: from the janitor: %s", line);
	}
}

/*
 * Copy the janitor's lines to the log, and answer its questions about a
 * reconfigure, until until_ms at most. link_fd is slurmd's end of the janitor's
 * standard input. It is negative while there is no janitor.
 */
static enum relay_end relay(int link_fd, int64_t until_ms)
{
	struct pollfd fds[] = { { .fd = slurmd.stop_fd, .events = POLLIN },
				{ .fd = link_fd, .events = POLLIN },
				{ .fd = slurmd.log_fds[0], .events = POLLIN } };
	char byte;

	while (clock_now_ms() < until_ms) {
		poll(fds, COUNT_OF(fds), clock_timeout_ms(until_ms));
		log_waiting_lines();
		if (fds[0].revents)
			return MUST_STOP;
		if (!fds[1].revents)
			continue;
		if (recv(link_fd, &byte, 1, 0) <= 0)
			break;
		if (daemon_reload_config(&slurmd.config))
			return MUST_RELOAD;
		send(link_fd, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	}
	return HAS_ENDED;
}

/*
 * Start the janitor, with its two first messages waiting for it. Returns its
 * pid or a negative errno. The caller closes *link_fd in either case.
 */
static pid_t spawn(int *link_fd)
{
	char path[] = JANITOR_PATH;
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return last_error();
	*link_fd = ends[0];
	send(*link_fd, BUILD_NAME, sizeof(BUILD_NAME), MSG_DONTWAIT);
	send(*link_fd, &slurmd.config, sizeof(slurmd.config), MSG_DONTWAIT);
	pid = program_start(path, slurmd.environment, ends[1],
			    slurmd.log_fds[1]);
	close(ends[1]);
	return pid;
}

/*
 * Run one janitor until it dies or has to be ended, and say in failure how it
 * ended. The janitor saves its state as it goes, so SIGKILL is a safe way to
 * end it.
 */
static enum relay_end run_once(struct text *failure)
{
	scoped_close int link_fd = -EBADF;
	pid_t pid = spawn(&link_fd);
	enum relay_end outcome;
	int status = 0;

	if (pid < 0) {
		text_add(failure, "cannot start: " JANITOR_PATH ": %s",
			 error_word(pid).str);
		return HAS_ENDED;
	}
	outcome = relay(link_fd, NEVER_MS);
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	log_waiting_lines();
	if (WIFSIGNALED(status))
		text_add(failure, "died of signal %d", WTERMSIG(status));
	else
		text_add(failure, "exited with status %d", WEXITSTATUS(status));
	return outcome;
}

/* The thread. A janitor that keeps dying is restarted at growing intervals. */
static void supervise(void *unused)
{
	int64_t delay_ms = JANITOR_START_DELAY_MS;
	uint32_t failures = 0;

	(void)unused;
	thread_name("cg2x-supervisor");
	while (relay(-EBADF, clock_now_ms() + delay_ms) != MUST_STOP) {
		int64_t began_ms = clock_now_ms();
		struct text failure = { 0 };
		enum relay_end outcome = run_once(&failure);

		delay_ms = 0;
		if (outcome == MUST_STOP)
			return;
		if (outcome == MUST_RELOAD)
			continue;
		if (clock_now_ms() >= began_ms + JANITOR_STEADY_MS)
			failures = 0;
		delay_ms =
			backoff_interval_ms(JANITOR_START_DELAY_MS,
					    JANITOR_RESTART_CAP_MS, failures++);
		error("cgroup2x: the janitor %s. It is started again in %s.",
		      failure.str, span_word(delay_ms).str);
	}
}

static void start_thread(void)
{
	const int buffer_bytes = JANITOR_BUFFER_BYTES;
	int rc;

	slurmd.stop_fd = eventfd(0, EFD_CLOEXEC);
	if (slurmd.stop_fd < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0,
		       slurmd.log_fds) < 0) {
		rc = last_error();
	} else {
		setsockopt(slurmd.log_fds[1], SOL_SOCKET, SO_SNDBUFFORCE,
			   &buffer_bytes, sizeof(buffer_bytes));
		rc = async_call_start(&slurmd.thread, supervise, NULL, NULL);
	}
	if (rc < 0)
		error("cgroup2x: the janitor cannot start: %s",
		      error_word(rc).str);
}

/*
 * Before Slurm 24.11, a slurmd without -D forks to become a daemon after the
 * plugins' init(), and no thread survives a fork. So this handler runs in the
 * child of each fork, and starts the thread in the daemon. The daemon is the
 * first child whose session is not slurmd's original one.
 */
static void start_if_daemon(void)
{
	if (!slurmd.awaits_daemon || getsid(0) == slurmd.first_session)
		return;
	slurmd.awaits_daemon = false;
	start_thread();
}

const struct node_config *janitor_prepare(enum feature first, enum feature end)
{
	const struct node_config *config = &slurmd.config;

	daemon_load_config(&slurmd.config);
	if (daemon_load_settings(&slurmd.config) < 0)
		return NULL;
	for (enum feature feature = first; feature < end; feature++) {
		if (feature_info(feature)->is_privilege)
			privilege_forget_missing(feature, config->spool_dir);
		if (!feature_is_present(feature, config->layout.hierarchy,
					config->layout.mount))
			daemon_log_missing(config, feature);
	}
	return config;
}

static void log_start(const struct settings *settings)
{
	struct text changed = { 0 };

	settings_show_changed(settings, &changed);
	info("cgroup2x: version " CGROUP2X_VERSION " is loaded, with %s",
	     changed.length ? changed.str : "the default settings");
}

void janitor_start(void)
{
	log_start(&slurmd.config.settings);
	/*
	 * slurmd can exec itself, as it does at a reconfigure. The janitor from
	 * before the exec is then still its child, so reap that. This reaps
	 * every child that has exited, and waits for none.
	 */
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
	slurmd.environment = env_array_copy((const char **)environ);
	if (!compat_may_daemonize_later()) {
		start_thread();
		return;
	}
	slurmd.awaits_daemon = true;
	slurmd.first_session = getsid(0);
	pthread_atfork(NULL, NULL, start_if_daemon);
}

void janitor_stop(void)
{
	if (!slurmd.thread)
		return;
	eventfd_write(slurmd.stop_fd, 1);
	async_call_wait(slurmd.thread, clock_now_ms() + JANITOR_STOP_WAIT_MS);
	async_call_drop(slurmd.thread);
	slurmd.thread = NULL;
}
