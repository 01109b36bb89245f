/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_UTIL_THRESHOLDS_H
#define CGROUP2X_UTIL_THRESHOLDS_H

/* So many children of one kind may be stuck; each adds to the load average. */
#define STUCK_CHILDREN_MAX 4

/* A program of the site's that has run this long is in no hurry. */
#define PROGRAM_POLL_MS 250

/* Longer than any call to a controller that answers at all. */
#define CHILD_LIMIT_S 300

/* Our locks are held for a few system calls. */
#define LOCK_POLL_MS 5

/* A small process exits in about this. */
#define EXIT_POLL_MS 2

/* Enough for a call to the controller, and little to pin under mlockall. */
#define THREAD_STACK_BYTES ((size_t)512 * 1024)

#endif
