/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers for collecting evidence on stuck threads. */
#ifndef CGROUP2X_EVIDENCE_THRESHOLDS_H
#define CGROUP2X_EVIDENCE_THRESHOLDS_H

/*
 * The time that a child gets to read a step's stacks. A child that takes longer
 * is blocked on one of them.
 */
#define STACKS_BUDGET_MS 1500

/*
 * The extra time that the child gets for each thread, because it reads every
 * thread's state before the first stack.
 */
#define THREAD_STATE_MS 3

/*
 * The most extra time for those states. A few huge steps must not keep the
 * other steps waiting for their evidence.
 */
#define THREAD_STATES_MAX_MS 5000

/*
 * The extra time that the child gets to search for unlisted threads. That
 * search reads a file of every process on the node.
 */
#define UNLISTED_SEARCH_MS 5000

/*
 * How many more times a connection with requests waiting is looked at. A
 * healthy server or daemon is seldom found with requests waiting every time.
 */
#define CONNECTION_LOOKS 4

/*
 * The pause between those looks. It is short, because the evidence has to wait
 * for all of them.
 */
#define CONNECTION_LOOK_MS 20

/*
 * An NFS server with requests waiting is silent if it has completed none for
 * this long. The kernel gives that time in whole seconds.
 */
#define NFS_SILENT_S 1

/*
 * How many generations are tried, from an exiting thread upwards, to find a
 * process that still has its mount namespace.
 */
#define ANCESTORS_MAX 8

#endif
