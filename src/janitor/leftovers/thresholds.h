/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_JANITOR_LEFTOVERS_THRESHOLDS_H
#define CGROUP2X_JANITOR_LEFTOVERS_THRESHOLDS_H

/* Time for an Epilog to clean up, and for atd to start what it was given. */
#define LEFTOVER_WAIT_MS 5000

/* Each search kills what was forked during the last. */
#define ESCAPE_SEARCHES 5

/* A dead FUSE mount refuses at once, and a hung one never answers. */
#define MOUNT_PROBE_MS 2000

#endif
