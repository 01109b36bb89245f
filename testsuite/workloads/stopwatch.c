/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Timings for the benchmark, in microseconds.
 *
 * stopwatch since COMMAND...  from the time that COMMAND prints to its exit
 * stopwatch floor CGROUP      from a write to its cgroup.kill until it is empty
 * stopwatch thaw DIRECTORY    thaw that file system; prints the time of day
 *                             just before
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static int64_t read_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t since(char **command)
{
	char line[32] = "";
	int output[2];
	int status = 0;

	if (pipe(output) < 0)
		err(1, "pipe");
	if (fork() == 0) {
		dup2(output[1], STDOUT_FILENO);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	close(output[1]);
	if (read(output[0], line, sizeof(line) - 1) <= 0 || wait(&status) < 0 ||
	    status)
		errx(1, "%s failed", command[0]);
	line[strcspn(line, "\n")] = '\0';
	return read_us(CLOCK_MONOTONIC) - (int64_t)number(line);
}

static int64_t floor_of(int dir)
{
	struct pollfd events = { .fd = openat(dir, "cgroup.events", O_RDONLY),
				 .events = POLLPRI };
	int button = openat(dir, "cgroup.kill", O_WRONLY);
	int64_t start_us = read_us(CLOCK_MONOTONIC);
	char text[64] = "";

	if (write(button, "1", 1) < 0)
		err(1, "cgroup.kill");
	while (pread(events.fd, text, sizeof(text) - 1, 0) > 0 &&
	       strstr(text, "populated 1"))
		poll(&events, 1, -1);
	return read_us(CLOCK_MONOTONIC) - start_us;
}

static int64_t thaw(int dir)
{
	int64_t start_us = read_us(CLOCK_REALTIME);

	if (ioctl(dir, FITHAW, 0) < 0)
		err(1, "thaw");
	return start_us;
}

int main(int argc, char **argv)
{
	int64_t result_us;

	if (argc >= 3 && !strcmp(argv[1], "since"))
		result_us = since(argv + 2);
	else if (argc == 3 && !strcmp(argv[1], "floor"))
		result_us = floor_of(open(argv[2], O_RDONLY));
	else if (argc == 3 && !strcmp(argv[1], "thaw"))
		result_us = thaw(open(argv[2], O_RDONLY));
	else
		errx(2, "usage: stopwatch since COMMAND... | floor CGROUP | "
			"thaw DIRECTORY");
	printf("%" PRId64 "\n", result_us);
	return 0;
}
