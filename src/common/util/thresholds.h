/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers for child processes, threads and locks. */
#ifndef CGROUP2X_UTIL_THRESHOLDS_H
#define CGROUP2X_UTIL_THRESHOLDS_H

/*
 * The most children of one kind that may be stuck before no more are started.
 * Each stuck child adds to the node's load average.
 */
#define STUCK_CHILDREN_MAX 4

/*
 * The longest interval between checks for a program's exit. Once a program has
 * run for this long, a delay of as much again does not matter.
 */
#define PROGRAM_POLL_MS 250

/*
 * The time after which a child without a name is killed. A controller that
 * answers at all does so in less.
 */
#define CHILD_LIMIT_S 300

/*
 * The interval between tries for a lock that is taken. Our locks are held for
 * only a few system calls.
 */
#define LOCK_POLL_MS 5

/*
 * The shortest interval between checks for a process's exit. A small process
 * takes about this long to exit.
 */
#define EXIT_POLL_MS 2

/*
 * The stack size of our threads. It is enough for a call to the controller, and
 * is little to pin in RAM if the daemon uses mlockall().
 */
#define THREAD_STACK_BYTES ((size_t)512 * 1024)

#endif
