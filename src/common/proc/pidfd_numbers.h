/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The numbers of the pidfd system calls, which the headers of older kernels
 * lack.
 */
#ifndef CGROUP2X_PROC_PIDFD_NUMBERS_H
#define CGROUP2X_PROC_PIDFD_NUMBERS_H

#include <sys/syscall.h>

/* They are the same on every architecture that Slurm runs on. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#endif
