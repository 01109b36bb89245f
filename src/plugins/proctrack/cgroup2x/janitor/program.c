/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#include "plugins/proctrack/cgroup2x/janitor/program.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "common/util/clock.h"
#include "common/util/errand.h"
#include "common/util/file.h"

#define TIME_LIMIT_MS (300 * SECOND_MS)
#define NAP_MS 250

struct run {
	char path[TEXT_SIZE];
	char variables[4][40];
};

/* slurmd's sockets and files are none of the program's business. */
static void close_inherited(posix_spawn_file_actions_t *actions)
{
	scoped_closedir DIR *dir = opendir("/proc/self/fd");
	const struct dirent *entry;

	while (dir && (entry = readdir(dir))) {
		pid_t fd = 0;

		if (text_pid(entry->d_name, &fd) && fd > STDERR_FILENO)
			posix_spawn_file_actions_addclose(actions, fd);
	}
}

static pid_t spawn(struct run *run)
{
	char *argv[] = { run->path, NULL };
	char *envp[] = { run->variables[0], run->variables[1],
			 run->variables[2], run->variables[3], NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid = 0;
	int rc;

	posix_spawn_file_actions_init(&actions);
	close_inherited(&actions);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
						      POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	rc = posix_spawn(&pid, run->path, &actions, &attributes, argv, envp);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return rc ? -rc : pid;
}

/* Even starting it can hang, if it lies on the file system that does. */
static void supervise(void *data)
{
	const struct run *run = data;
	pid_t pid = spawn(data);
	int64_t until_ms = clock_now_ms() + TIME_LIMIT_MS;
	struct text line = { 0 };

	if (pid < 0) {
		text_add(&line,
			 "cgroup2x: cannot run UnkillableStepProgram %s: %s",
			 run->path, error_word(pid).str);
		site_log(REPORT_ERROR, line.str);
		return;
	}
	while (waitpid(pid, NULL, WNOHANG) == 0) {
		if (clock_now_ms() >= until_ms)
			killpg(pid, SIGKILL);
		clock_nap_ms(NAP_MS);
	}
}

void program_run(struct office *office, const struct event_source *source)
{
	static const char *const names[] = { "SLURM_JOBID", "SLURM_JOB_ID",
					     "SLURM_STEPID", "SLURM_STEP_ID" };
	struct run *run = calloc(1, sizeof(*run));
	struct errand *errand = NULL;

	if (!run)
		return;
	text_copy(run->path, sizeof(run->path),
		  office->site.unkillable_program);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		snprintf(run->variables[i], sizeof(run->variables[i]), "%s=%u",
			 names[i],
			 i < 2 ? source->job_id :
				 site_step_number(source->step));
	report_log(office->reporter, REPORT_INFO,
		   "running UnkillableStepProgram for step %s",
		   event_step_word(source).str);
	if (errand_start(&errand, supervise, free, run) < 0)
		free(run);
	errand_drop(errand);
}
