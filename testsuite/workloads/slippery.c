/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * slippery hop              keep changing pid, by forking and exiting
 * slippery headless [FILE]  go on in a thread after the main one has exited;
 *                           with FILE, that thread creates it
 * slippery catch NAME FILE  take the command name NAME, and append the number
 *                           of each SIGTERM or SIGUSR1 to FILE
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "workload.h"

#define LIFE_MS 600000

static void *linger(void *file)
{
	nap_ms(100);
	if (file && close(creat(file, 0644)) < 0)
		warn("%s", (const char *)file);
	nap_ms(LIFE_MS);
	return NULL;
}

static void catch (const char *name, const char *file)
{
	sigset_t wanted;
	int signal = 0;
	int fd;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGTERM);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	prctl(PR_SET_NAME, name);
	fd = open(file, O_WRONLY | O_CREAT | O_APPEND, 0644);
	if (fd < 0)
		err(1, "%s", file);
	while (sigwait(&wanted, &signal) == 0)
		dprintf(fd, "%d\n", signal);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc == 2 && !strcmp(argv[1], "hop")) {
		for (int64_t until_ms = now_ms() + LIFE_MS;
		     now_ms() < until_ms;)
			if (fork() > 0)
				_exit(0);
	} else if (argc >= 2 && !strcmp(argv[1], "headless")) {
		pthread_create(&thread, NULL, linger, argv[2]);
		pthread_exit(NULL);
	} else if (argc == 4 && !strcmp(argv[1], "catch")) {
		catch (argv[2], argv[3]);
	} else {
		errx(2,
		     "usage: slippery hop | headless [FILE] | catch NAME FILE");
	}
	return 0;
}
