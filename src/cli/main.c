/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The cgroup2x command: see cgroup2x(8). This file chooses a command and runs
 * it.
 *
 * A command that looks at the node must return even if something hangs there. A
 * process cannot be reaped, and keeps its descriptors, while one of its threads
 * is stuck in the kernel. Such a command therefore runs in a child that can be
 * left behind. The child prints to files in memory, so that it does not hold
 * the caller's stdout and stderr open. The parent passes that output on, but
 * drops the child's stdout if the child times out or dies.
 */
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/print/output.h"
#include "cli/thresholds.h"
#include "cli/util/must.h"
#include "common/janitor_protocol.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/thresholds.h"

typedef enum outcome command_t(const struct options *options);

/*
 * Run the command with its output redirected. The outcome is also written to
 * done_fd, because a stuck thread can keep the exit status from arriving.
 */
static _Noreturn void run_in_child(command_t *command,
				   const struct options *options, int out_fd,
				   int err_fd, int done_fd)
{
	unsigned char outcome = OUTCOME_TROUBLE;

	if (dup2(out_fd, STDOUT_FILENO) >= 0 &&
	    dup2(err_fd, STDERR_FILENO) >= 0)
		outcome = (unsigned char)command(options);
	if (output_flush() < 0)
		outcome = OUTCOME_TROUBLE;
	exit(write(done_fd, &outcome, 1) == 1 ? outcome : OUTCOME_TROUBLE);
}

/*
 * Returns the child's outcome, -ETIMEDOUT if it gave none in time, or -ECHILD
 * if it died. A child that does not exit is sent SIGKILL and left behind.
 */
static int await_child(pid_t child, int done_fd)
{
	struct pollfd done = { .fd = done_fd, .events = POLLIN };
	unsigned char outcome = 0;
	int64_t until_ms;
	int status = 0;
	pid_t reaped;
	int rc = -ETIMEDOUT;

	if (poll(&done, 1, COMMAND_LIMIT_MS) > 0)
		rc = read(done_fd, &outcome, 1) == 1 ? outcome : -ECHILD;
	until_ms = clock_now_ms() + COMMAND_EXIT_MS;
	while (!(reaped = waitpid(child, &status, WNOHANG)) &&
	       clock_now_ms() < until_ms)
		clock_sleep_ms(EXIT_POLL_MS);
	if (!reaped)
		kill(child, SIGKILL);
	if (reaped > 0 && rc >= 0)
		return WIFEXITED(status) ? WEXITSTATUS(status) : -ECHILD;
	return rc;
}

static int copy_content(int from_fd, int to_fd)
{
	scoped_free char *content = NULL;
	int rc = file_reread(from_fd, &content);

	return rc < 0 ? rc : fd_write_all(to_fd, content, strlen(content));
}

/*
 * Replace the file at path in one step. node_exporter reads only files named
 * *.prom, so it never sees the temporary file that is written first.
 */
static int replace_file(int from_fd, const char *path)
{
	scoped_free char *dir = must(strdup(path));
	scoped_close int dir_fd = file_open(AT_FDCWD, dirname(dir), O_PATH);
	const char *slash = strrchr(path, '/');
	scoped_free char *content = NULL;
	int rc = file_reread(from_fd, &content);

	if (rc == 0)
		rc = file_replace(dir_fd, slash ? slash + 1 : path, content,
				  0644);
	if (rc < 0)
		complain("cannot write %s: %s", path, error_word(rc).str);
	return rc;
}

/* Pass on what the child printed: to path, or to stdout if path is NULL. */
static int deliver_output(int out_fd, const char *path)
{
	struct stat status;
	int rc;

	if (path && lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		complain("cannot replace %s: not a regular file", path);
		return -EINVAL;
	}
	rc = path ? replace_file(out_fd, path) :
		    copy_content(out_fd, STDOUT_FILENO);
	if (rc < 0 && !path)
		complain("cannot write the output: %s", error_word(rc).str);
	return rc;
}

/* This forks, so it must be called before any thread is started. */
static enum outcome run_with_time_limit(command_t *command,
					const struct options *options)
{
	scoped_close int out_fd = memfd_create("stdout", MFD_CLOEXEC);
	scoped_close int err_fd = memfd_create("stderr", MFD_CLOEXEC);
	int done[2];
	pid_t child = -1;
	int rc;

	if (out_fd >= 0 && err_fd >= 0 && pipe2(done, O_CLOEXEC) == 0)
		child = fork();
	if (child < 0) {
		complain("cannot start: %s", error_word(last_error()).str);
		return OUTCOME_TROUBLE;
	}
	if (!child)
		run_in_child(command, options, out_fd, err_fd, done[1]);
	close(done[1]);
	rc = await_child(child, done[0]);
	close(done[0]);
	copy_content(err_fd, STDERR_FILENO);
	if (rc == -ETIMEDOUT)
		complain("gave up after %s: the kernel does not answer a read "
			 "of /proc or of the cgroups",
			 span_word(COMMAND_LIMIT_MS).str);
	else if (rc < 0)
		complain("process %d, which did the work, has died", child);
	if (rc < 0)
		return OUTCOME_TROUBLE;
	if (deliver_output(out_fd, options->output) < 0)
		return OUTCOME_TROUBLE;
	return rc > OUTCOME_TROUBLE ? OUTCOME_TROUBLE : (enum outcome)rc;
}

static const struct command {
	const char *name;
	command_t *run;
	/* The options that the command takes, by their letters in options.c. */
	const char *letters;
	/* True if the command inspects the node, and so has a time limit. */
	bool looks_at_node;
	/*
	 * The most operands that a command with looks_at_node takes: 0 or 1.
	 * Other commands check their own operands.
	 */
	size_t operands_max;
} commands[] = {
	{ "check", check_run, "fNjsv", true, 0 },
	{ "selftest", selftest_run, "fNjwpArd", false, 0 },
	{ "status", status_run, "fNjv", true, 1 },
	{ "why", why_run, "fNjSEuw", false, 0 },
	{ "report", report_run, "fNjSEuwt", false, 0 },
	{ "drains", drains_run, "fNjSEuw", false, 0 },
	{ "metrics", metrics_run, "fNo", true, 0 },
};

static enum outcome run(const struct command *command,
			const struct options *options)
{
	if (options_restrict(options, command->name, command->letters) < 0)
		return OUTCOME_TROUBLE;
	if (!command->looks_at_node)
		return command->run(options);
	if (!*options->operands || !options->operands[command->operands_max])
		return run_with_time_limit(command->run, options);
	complain("%s takes %s operand, but got \"%s\"", command->name,
		 command->operands_max ? "one" : "no",
		 options->operands[command->operands_max]);
	return OUTCOME_TROUBLE;
}

static enum outcome dispatch(struct options *options)
{
	const char *name = *options->operands;

	if (!name) {
		complain("name a command: check, selftest, status, why, "
			 "report, drains "
			 "or metrics; try --help");
		return OUTCOME_TROUBLE;
	}
	options->operands++;
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (!strcmp(commands[i].name, name))
			return run(&commands[i], options);
	complain("unknown command \"%s\"; try --help", name);
	return OUTCOME_TROUBLE;
}

int main(int argc, char **argv)
{
	enum outcome outcome = OUTCOME_FINE;
	struct options options;

	terminal_detect();
	json_on_no_memory = exit_for_memory;
	if (options_parse(&options, argc, argv) < 0)
		return OUTCOME_TROUBLE;
	if (options.help)
		help_print(*options.operands);
	else if (options.version)
		puts(BUILD_NAME);
	else
		outcome = dispatch(&options);
	return output_flush() < 0 ? OUTCOME_TROUBLE : (int)outcome;
}
