/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * hog [-b MS] [-a MS] [-n NAME] [-r FILE] [-u MS] [-c] [-v] MB
 *
 * Touch MB megabytes, and exit. -b and -a sleep before and after that, -n sets
 * the command name, -r creates FILE once the memory is held, -u then computes
 * for that much CPU time, and -c ends with a core dump. With -v the memory is
 * a System V segment, which stays.
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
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

int main(int argc, char **argv)
{
	const char *ready = NULL;
	size_t before_ms = 0;
	size_t after_ms = 0;
	size_t work_ms = 0;
	int crash = 0;
	int shared = 0;
	int option;

	while ((option = getopt(argc, argv, "a:b:cn:r:u:v")) != -1) {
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
			shared = 1;
		else
			return 2;
	}
	if (optind + 1 != argc)
		errx(2, "usage: hog [-b MS] [-a MS] [-n NAME] [-r FILE] [-u "
			"MS] [-c] [-v] MB");
	nap_ms(before_ms);
	if (shared)
		take_segment(number(argv[optind]) * MIB);
	else
		take_memory(number(argv[optind]) * MIB);
	if (ready && close(creat(ready, 0644)) < 0)
		err(1, "%s", ready);
	compute(work_ms);
	nap_ms(after_ms);
	if (crash)
		abort();
	return 0;
}
