/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The numbers of system calls that headers before Linux 5.3 lack. */
#ifndef CGROUP2X_PROC_PIDFD_NUMBERS_H
#define CGROUP2X_PROC_PIDFD_NUMBERS_H

#include <sys/syscall.h>

/* Every architecture that Slurm runs on shares them. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#endif
