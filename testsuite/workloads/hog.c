/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * hog [OPTION...] MB
 *
 * Touch MB megabytes, and exit. It takes small pages: with huge ones, a test's
 * limit is full in less time than the emulated CPU needs to start a program.
 *
 *   -b MS    sleep before that
 *   -s MS    compute before that, like a program that starts slowly
 *   -H       allow huge pages, as an ordinary program does
 *   -p       take all of it in one system call, with MAP_POPULATE
 *   -v       take it as a System V segment, which stays
 *   -f       take it in a bare fork, again and again until one survives
 *   -n NAME  set the command name
 *   -r FILE  create this file once the memory is held
 *   -u MS    then compute for this much CPU time
 *   -a MS    then sleep
 *   -c       end with a core dump
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static void compute(size_t span_ms)
{
	clock_t until = clock() + (clock_t)span_ms * (CLOCKS_PER_SEC / 1000);

	while (clock() < until)
		for (volatile int i = 0; i < 1000000; i++)
			;
}

static void take_segment(size_t size)
{
	void *memory = shmat(shmget(IPC_PRIVATE, size, 0600), NULL, 0);

	if ((intptr_t)memory == -1)
		err(1, "shmat");
	memset(memory, 1, size);
}

static void take_at_once(size_t size)
{
	if (mmap(NULL, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		err(1, "mmap");
}

static void take_in_forks(size_t size)
{
	for (int status = 1; status;) {
		pid_t child = fork();

		if (!child) {
			take_memory(size);
			_exit(0);
		}
		if (child < 0 || waitpid(child, &status, 0) < 0)
			err(1, "fork or wait");
	}
}

static void take_huge(size_t size)
{
	take_pages(size, MADV_NORMAL);
}

static void take_by_page(size_t size)
{
	take_memory(size);
}

int main(int argc, char **argv)
{
	const char *ready = NULL;
	size_t before_ms = 0;
	size_t after_ms = 0;
	size_t work_ms = 0;
	int crash = 0;
	size_t start_ms = 0;
	void (*take)(size_t size) = take_by_page;
	int option;

	while ((option = getopt(argc, argv, "a:b:cfHn:pr:s:u:v")) != -1) {
		if (option == 'a')
			after_ms = number(optarg);
		else if (option == 'b')
			before_ms = number(optarg);
		else if (option == 'c')
			crash = 1;
		else if (option == 'n')
			prctl(PR_SET_NAME, optarg);
		else if (option == 'r')
			ready = optarg;
		else if (option == 'u')
			work_ms = number(optarg);
		else if (option == 'v')
			take = take_segment;
		else if (option == 'H')
			take = take_huge;
		else if (option == 'p')
			take = take_at_once;
		else if (option == 'f')
			take = take_in_forks;
		else if (option == 's')
			start_ms = number(optarg);
		else
			return 2;
	}
	if (optind + 1 != argc)
		errx(2, "usage: hog [OPTION...] MB");
	nap_ms(before_ms);
	compute(start_ms);
	take(number(argv[optind]) * MIB);
	if (ready && close(creat(ready, 0644)) < 0)
		err(1, "%s", ready);
	compute(work_ms);
	nap_ms(after_ms);
	if (crash)
		abort();
	return 0;
}
