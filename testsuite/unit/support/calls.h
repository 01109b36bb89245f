/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The calls that the code under test makes to the C library, through
 * "ld --wrap". They can be counted, failed and held up. kill(2) never reaches
 * the kernel, /dev/kmsg is the file "kmsg", and a file that has been removed
 * behaves as a cgroup's does.
 */
#ifndef CGROUP2X_UNIT_CALLS_H
#define CGROUP2X_UNIT_CALLS_H

#include "common/util/base.h"

/* Undo everything below. */
void calls_reset(void);

/* System calls and allocations so far, by any thread. */
uint64_t calls_made(void);

/* Fail count calls, from the nth from now. */
void calls_fail(uint64_t nth, uint64_t count);

/* Returns whether the nth call has come. */
bool calls_stop_failing(void);

/* Never fail the function of this name. */
void calls_spare(const char *name);

/* The last function that was failed, or NULL. */
const char *calls_failed(void);

/* Block whoever opens a file of this name, until it is set to NULL. */
void calls_hold(const char *name);
bool calls_are_held(void);

/* Threads that have been started and have not ended. */
int calls_threads(void);

/* What happens in place of kill(2), except for a real child of the test. */
void calls_on_kill(int (*handler)(pid_t pid, int signal));

/* What happens in place of pidfd_open(2). */
void calls_on_pidfd_open(int (*handler)(pid_t pid));

/* What follows a write to a file named cgroup.kill. */
void calls_on_cgroup_kill(void (*handler)(void));

/* What comes before each openat(2). */
void calls_on_open(void (*handler)(const char *name));

/* What happens in place of a move to the cgroup of held threads, or back. */
void calls_on_move(void (*handler)(pid_t tid, bool holds));

/*
 * For one thread only: from now on, time passes only in poll(2), and at once.
 * change, which may be NULL, is called after_ms from now, and wakes a poll that
 * has a descriptor.
 */
void calls_simulate_time(int64_t after_ms, void (*change)(void));

#endif
