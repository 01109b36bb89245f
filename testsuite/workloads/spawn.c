/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * spawn [-m MB] [-H] [-n NAME] [-f FILE] [-s FILE] [-w MS] COUNT
 *
 * Leave COUNT detached processes behind, or as many as can be had, and print
 * the monotonic time in microseconds just before exiting. Each holds MB
 * megabytes, has the command name NAME, and goes on to create FILE. -H allows
 * huge pages. With -s, each takes 2 s after SIGTERM to add a byte to that file.
 * -w waits before the exit. A COUNT of "bomb" makes a fork bomb.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "workload.h"

#define LIFE_MS 600000

struct orders {
	size_t megabytes;
	int advice;
	const char *name;
	const char *file;
	const char *checkpoint;
};

static void prefer_as_victim(void)
{
	int fd = open("/proc/self/oom_score_adj", O_WRONLY);

	if (write(fd, "1000", 4) < 0)
		err(1, "oom_score_adj");
	close(fd);
}

/* The first process is the OOM killer's last choice. */
static void bomb(void)
{
	bool is_first = true;

	for (int64_t until_ms = now_ms() + LIFE_MS; now_ms() < until_ms;) {
		pid_t pid = fork();

		if (pid < 0)
			nap_ms(1000);
		if (pid == 0 && is_first)
			prefer_as_victim();
		is_first = is_first && pid != 0;
	}
	exit(0);
}

static void save_on_sigterm(const char *file, int ready_fd)
{
	sigset_t term;
	int got = 0;
	int fd;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, NULL);
	close(ready_fd);
	sigwait(&term, &got);
	nap_ms(2000);
	fd = open(file, O_WRONLY | O_CREAT | O_APPEND, 0644);
	if (write(fd, "x", 1) < 0)
		err(1, "%s", file);
	_exit(0);
}

/* Closing ready_fd tells the parent that this one is in place. */
static void stay(const struct orders *orders, int ready_fd)
{
	setsid();
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		close(fd);
	if (orders->name)
		prctl(PR_SET_NAME, orders->name);
	take_pages(orders->megabytes * MIB, orders->advice);
	if (orders->checkpoint)
		save_on_sigterm(orders->checkpoint, ready_fd);
	close(ready_fd);
	if (orders->file)
		close(creat(orders->file, 0644));
	nap_ms(LIFE_MS);
	_exit(0);
}

/* A child that was killed on its way to the file would never get stuck. */
static void await_rest(pid_t child)
{
	char path[32];
	char stat[128] = ") R";

	snprintf(path, sizeof(path), "/proc/%d/stat", child);
	while (strstr(stat, ") R")) {
		int fd = open(path, O_RDONLY);

		if (read(fd, stat, sizeof(stat) - 1) < 0)
			err(1, "%s", path);
		close(fd);
	}
}

int main(int argc, char **argv)
{
	struct orders orders = { .advice = MADV_NOHUGEPAGE };
	struct timespec now;
	size_t wait_ms = 0;
	pid_t *children;
	size_t count;
	int ready[2];
	int option;
	char byte;

	while ((option = getopt(argc, argv, "f:Hm:n:s:w:")) != -1) {
		if (option == 'f')
			orders.file = optarg;
		else if (option == 'H')
			orders.advice = MADV_NORMAL;
		else if (option == 'm')
			orders.megabytes = number(optarg);
		else if (option == 'n')
			orders.name = optarg;
		else if (option == 's')
			orders.checkpoint = optarg;
		else if (option == 'w')
			wait_ms = number(optarg);
		else
			return 2;
	}
	if (optind + 1 != argc || pipe(ready) < 0)
		errx(2,
		     "usage: spawn [-m MB] [-H] [-n NAME] [-f FILE] [-s FILE] "
		     "[-w MS] COUNT");
	if (!strcmp(argv[optind], "bomb"))
		bomb();
	count = number(argv[optind]);
	children = calloc(count + 1, sizeof(*children));
	if (!children)
		err(1, "calloc");
	for (size_t i = 0; i < count; i++)
		if ((children[i] = fork()) == 0)
			stay(&orders, ready[1]);
	close(ready[1]);
	if (read(ready[0], &byte, 1) < 0)
		err(1, "read");
	for (size_t i = 0; orders.file && i < count; i++)
		await_rest(children[i]);
	free(children);
	nap_ms(wait_ms);
	clock_gettime(CLOCK_MONOTONIC, &now);
	printf("%ld%06ld\n", now.tv_sec, now.tv_nsec / 1000);
	return 0;
}
