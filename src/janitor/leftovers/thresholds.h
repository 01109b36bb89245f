/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of the search for what a job has left. */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_THRESHOLDS_H
#define CGROUP2X_JANITOR_LEFTOVERS_THRESHOLDS_H

/*
 * The search comes this long after the job's end. That gives an Epilog time to
 * clean up, and atd time to start the commands that the job gave it.
 */
#define LEFTOVER_WAIT_MS 5000

/*
 * Escaped processes can fork while they are being killed, so the search and
 * kill are repeated until nothing is found, but at most this many times.
 */
#define ESCAPE_SEARCHES 5

/*
 * The time limit for probing all of a job's FUSE mounts. It can be short, since
 * a dead mount refuses at once and a hung one never answers.
 */
#define MOUNT_PROBE_MS 2000

#endif
