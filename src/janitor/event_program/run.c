/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of EventProgram. */
#include "janitor/event_program/run.h"

#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "common/report/event_queue.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/program.h"
#include "common/util/thresholds.h"
#include "common/util/trusted_path.h"
#include "common/cgroup/thresholds.h"

#define SYSTEM_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static pid_t start_program(const struct node_config *config, char *path,
			   int record_fd)
{
	struct text path_variable = { 0 };
	struct text conf_variable = { 0 };
	char *environment[] = { path_variable.str, conf_variable.str, NULL };

	text_add(&path_variable, "PATH=%s%s" SYSTEM_PATH, config->bin_dir,
		 *config->bin_dir ? ":" : "");
	text_add(&conf_variable, "SLURM_CONF=%s", config->conf_file);
	umask(022);
	/*
	 * Adopt the program's orphans, so that kill_group() can wait for them
	 * too.
	 */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (chdir("/") < 0)
		return last_error();
	return program_start(path, environment, record_fd, -EBADF);
}

/* Kill whatever is left of the process group. Returns whether all has gone. */
static bool kill_group(pid_t group)
{
	int64_t until_ms = clock_now_ms() + SLOW_EXIT_MS;
	int rc;

	killpg(group, SIGKILL);
	while ((rc = program_wait(-group, NULL, until_ms)) == 0)
		;
	return rc != -ETIMEDOUT;
}

static void supervise(struct event_run *run, pid_t pid)
{
	struct text *failure = &run->failure;
	int status = 0;

	if (program_wait(pid, &status, clock_now_ms() + run->limit_ms) < 0)
		text_add(failure, "was killed after %s",
			 span_word(run->limit_ms).str);
	else if (WIFSIGNALED(status))
		text_add(failure, "died of signal %d", WTERMSIG(status));
	else if (WEXITSTATUS(status))
		text_add(failure, "exited with status %d", WEXITSTATUS(status));
	if (kill_group(pid))
		return;
	run->stuck_group = pid;
	text_add(failure, "%sleft process group %d, which resists SIGKILL",
		 failure->length ? ", and " : "", pid);
}

int event_run_next(void *data)
{
	struct event_run *run = data;
	scoped_close int queue_fd = event_queue_open(run->config->spool_dir);
	scoped_close int record_fd = -EBADF;
	scoped_free char *path = NULL;
	struct text problem = { 0 };
	pid_t pid;

	if (queue_fd < 0)
		return queue_fd;
	/*
	 * The calls below can hang, and child_start() sets no time limit for a
	 * child that has a name, as this one does.
	 */
	alarm(CHILD_LIMIT_S);
	/* Checking the path can hang, so do it before taking the lock. */
	trusted_path(config_event_program(run->config), geteuid(), &path,
		     &problem);
	/*
	 * Wait for any run that an earlier janitor began. The lock is held
	 * until this run is over.
	 */
	flock(queue_fd, LOCK_EX);
	/* Start the limit anew, so that it cannot end the supervision early. */
	alarm(CHILD_LIMIT_S);
	record_fd = event_queue_take(queue_fd);
	if (record_fd < 0)
		return record_fd == -ENOENT ? 0 : record_fd;
	if (!path) {
		text_add(&run->failure, "was not run: %s", problem.str);
		return 0;
	}
	pid = start_program(run->config, path, record_fd);
	if (pid < 0)
		text_add(&run->failure, "was not run: %s", error_word(pid).str);
	else
		supervise(run, pid);
	return 0;
}
