/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_EVIDENCE_THRESHOLDS_H
#define CGROUP2X_EVIDENCE_THRESHOLDS_H

/* A child that has read a step's stacks for this long is blocked on one. */
#define STACKS_BUDGET_MS 1500

/* It gets this much more for each thread, whose state it reads first. */
#define THREAD_STATE_MS 3

/* That is capped, so that a few huge steps cannot keep the others waiting. */
#define THREAD_STATES_MAX_MS 5000

/* It gets this much more to search /proc for threads that are not listed. */
#define UNLISTED_SEARCH_MS 5000

/* A healthy server or daemon is seldom found with requests waiting this often,
 */
#define CONNECTION_LOOKS 4

/* this far apart. */
#define CONNECTION_LOOK_MS 20

/* An NFS server that has ended no request for so long does not answer. */
#define NFS_SILENT_S 1

/* So far up, a process is found that has not left its mount namespace. */
#define ANCESTORS_MAX 8

#endif
