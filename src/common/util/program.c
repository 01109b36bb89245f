/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starting a program, and waiting for it. */
#include "common/util/program.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "common/util/backoff.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/thresholds.h"

static void redirect(posix_spawn_file_actions_t *actions, int from, int to)
{
	if (from >= 0)
		posix_spawn_file_actions_adddup2(actions, from, to);
	else
		posix_spawn_file_actions_addopen(actions, to, "/dev/null",
						 O_RDWR, 0);
}

pid_t program_start(char *path, char *const environment[], int input_fd,
		    int output_fd)
{
	char *argv[] = { path, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid = 0;
	int rc;

	posix_spawn_file_actions_init(&actions);
	redirect(&actions, input_fd, STDIN_FILENO);
	redirect(&actions, output_fd, STDOUT_FILENO);
	redirect(&actions, output_fd, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
						      POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	rc = posix_spawn(&pid, path, &actions, &attributes, argv, environment);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return rc ? -rc : pid;
}

int program_wait(pid_t pid, int *status, int64_t until_ms)
{
	for (uint32_t looks = 0;; looks++) {
		pid_t ended = waitpid(pid, status, WNOHANG);

		if (ended)
			return ended < 0 ? last_error() : 0;
		if (clock_now_ms() >= until_ms)
			return -ETIMEDOUT;
		clock_sleep_ms(backoff_interval_ms(EXIT_POLL_MS,
						   PROGRAM_POLL_MS, looks));
	}
}
