/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Timings for the benchmark, in microseconds.
 *
 * stopwatch since COMMAND...  from the time that COMMAND prints to its exit
 * stopwatch floor CGROUP      from a write to its cgroup.kill until it is empty
 * stopwatch killed CGROUP COMMAND...
 *                             run COMMAND; from the first SIGKILL that the
 *                             plugins note for that step, until it is empty
 * stopwatch thaw DIRECTORY    thaw that file system; prints the time of day
 *                             just before
 * stopwatch cpu [PID]         its CPU time, with the threads that have ended;
 *                             0 for no process
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "workload.h"

#define PATIENCE_MS 200000

static int64_t read_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static pid_t start(char **command, int output_fd)
{
	pid_t pid = fork();

	if (pid == 0) {
		dup2(output_fd, STDOUT_FILENO);
		execvp(command[0], command);
	}
	if (pid <= 0)
		err(1, "%s", command[0]);
	return pid;
}

static void await_success(pid_t pid, const char *name)
{
	int status = 0;

	if (waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", name);
}

static int64_t since(char **command)
{
	char line[32] = "";
	int output[2];
	pid_t pid;

	if (pipe(output) < 0)
		err(1, "pipe");
	pid = start(command, output[1]);
	close(output[1]);
	if (read(output[0], line, sizeof(line) - 1) <= 0)
		errx(1, "%s printed no time", command[0]);
	await_success(pid, command[0]);
	line[strcspn(line, "\n")] = '\0';
	return read_us(CLOCK_MONOTONIC) - (int64_t)number(line);
}

/* Without a command, the cgroup is killed directly. */
static int64_t until_empty(int dir, char **command)
{
	struct pollfd events = { .fd = openat(dir, "cgroup.events", O_RDONLY),
				 .events = POLLPRI };
	int button = openat(dir, "cgroup.kill", O_WRONLY);
	int64_t start_us = read_us(CLOCK_MONOTONIC);
	char text[64] = "";

	if (events.fd < 0)
		err(1, "cgroup.events");
	if (command)
		await_success(start(command, STDERR_FILENO), command[0]);
	else if (write(button, "1", 1) < 0)
		err(1, "cgroup.kill");
	while (pread(events.fd, text, sizeof(text) - 1, 0) > 0 &&
	       strstr(text, "populated 1"))
		if (poll(&events, 1, PATIENCE_MS) == 0)
			errx(1, "the cgroup does not empty");
	return read_us(CLOCK_MONOTONIC) - start_us;
}

static int64_t since_kill(int dir, char **command)
{
	int step = openat(dir, "..", O_RDONLY);
	char note[64] = "";
	int64_t empty_us;

	until_empty(dir, command);
	empty_us = read_us(CLOCK_MONOTONIC);
	if (fgetxattr(step, "trusted.cgroup2x.kill", note, sizeof(note) - 1) <
	    0)
		err(1, "the note of the kill");
	/* The time of a later kill may follow. */
	note[strcspn(note, " ")] = '\0';
	return empty_us - (int64_t)number(note) * 1000;
}

static int64_t thaw(int dir)
{
	int64_t start_us = read_us(CLOCK_REALTIME);

	if (ioctl(dir, FITHAW, 0) < 0)
		err(1, "thaw");
	return start_us;
}

static int64_t cpu_time(const char *pid)
{
	clockid_t clock;

	if (clock_getcpuclockid((pid_t)number(pid), &clock))
		errx(1, "no process %s", pid);
	return read_us(clock);
}

int main(int argc, char **argv)
{
	int64_t result_us;

	if (argc >= 3 && !strcmp(argv[1], "since"))
		result_us = since(argv + 2);
	else if (argc == 3 && !strcmp(argv[1], "floor"))
		result_us = until_empty(open(argv[2], O_RDONLY), NULL);
	else if (argc >= 4 && !strcmp(argv[1], "killed"))
		result_us = since_kill(open(argv[2], O_RDONLY), argv + 3);
	else if (argc == 3 && !strcmp(argv[1], "thaw"))
		result_us = thaw(open(argv[2], O_RDONLY));
	else if ((argc == 2 || argc == 3) && !strcmp(argv[1], "cpu"))
		result_us = argv[2] ? cpu_time(argv[2]) : 0;
	else
		errx(2,
		     "usage: stopwatch since COMMAND... | floor CGROUP | "
		     "killed CGROUP COMMAND... | thaw DIRECTORY | cpu [PID]");
	printf("%" PRId64 "\n", result_us);
	return 0;
}
