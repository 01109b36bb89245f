/* SPDX-License-Identifier: GPL-2.0-or-later */
/* System calls on process descriptors. */
#include "common/proc/pidfd.h"

#include <signal.h>
#include <sys/syscall.h>

#include "common/util/base.h"

/* The same on every architecture that Slurm runs on. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

int pidfd_watch(pid_t pid)
{
	long fd = syscall(SYS_pidfd_open, pid, 0);

	return fd < 0 ? last_error() : (int)fd;
}

int pidfd_signal(int proc_fd, pid_t tgid, int signal)
{
	if (tgid <= 1)
		return -EINVAL;
	if (proc_fd >= 0) {
		if (!syscall(SYS_pidfd_send_signal, proc_fd, signal, NULL, 0))
			return 0;
		if (errno == ESRCH)
			return -ESRCH;
	}
	return kill(tgid, signal) < 0 ? last_error() : 0;
}
