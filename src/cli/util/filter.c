/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Running another program to read its output. */
#include "cli/util/filter.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "cli/util/must.h"

int filter_start(struct filter *filter, const char *const argv[], int input_fd)
{
	posix_spawn_file_actions_t actions;
	int ends[2];
	int rc;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return last_error();
	/*
	 * We may have inherited an ignored SIGCHLD. The kernel would then reap
	 * the program by itself, and its exit status would be lost.
	 */
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	if (input_fd < 0)
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO,
						 "/dev/null", O_RDONLY, 0);
	else
		posix_spawn_file_actions_adddup2(&actions, input_fd,
						 STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
					 O_WRONLY, 0);
	rc = posix_spawnp(&filter->pid, argv[0], &actions, NULL,
			  (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (rc)
		close(ends[0]);
	filter->output_fd = rc ? -EBADF : ends[0];
	return -rc;
}

bool filter_finish(struct filter *filter)
{
	int status = 0;

	release_fd(&filter->output_fd);
	return waitpid(filter->pid, &status, 0) == filter->pid && status == 0;
}

char *filter_output(const char *const argv[])
{
	struct filter filter = { .output_fd = -EBADF };
	char *output = NULL;
	size_t size = 0;
	FILE *stream;

	if (filter_start(&filter, argv, -EBADF) < 0)
		return NULL;
	stream = must(fdopen(filter.output_fd, "r"));
	filter.output_fd = -EBADF;
	if (getdelim(&output, &size, '\0', stream) < 0) {
		free(output);
		/* No output is not a failure, so return an empty string. */
		output = must_print("%s", "");
	}
	fclose(stream);
	if (filter_finish(&filter))
		return output;
	free(output);
	return NULL;
}
