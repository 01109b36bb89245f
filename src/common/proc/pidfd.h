/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls on process descriptors, which older C libraries do not wrap. */
#ifndef CGROUP2X_PROC_PIDFD_H
#define CGROUP2X_PROC_PIDFD_H

#include <sys/types.h>

/* A descriptor that is readable once the process has exited. */
int pidfd_watch(pid_t pid);

/*
 * Signal the process whose /proc directory proc_fd is. Where the kernel cannot
 * do that, or proc_fd is a thread's, this falls back to kill(2) on tgid.
 */
int pidfd_signal(int proc_fd, pid_t tgid, int signal);

#endif
