/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_SLURM_THRESHOLDS_H
#define CGROUP2X_SLURM_THRESHOLDS_H

/* In init(), slurmd has yet to load its plugins and end its forerunner. */
#define JANITOR_START_DELAY_MS 1000

/* slurmd's exit waits no longer for the janitor, which may be blocked. */
#define JANITOR_STOP_WAIT_MS 500

/* A janitor that has run for this long is started again as soon as at first. */
#define JANITOR_STEADY_MS 10000

/* One that keeps failing costs a line in the log this often. */
#define JANITOR_RESTART_CAP_MS 60000

/* About a thousand lines or records, for a destination that hangs. */
#define JANITOR_BUFFER_BYTES (1 << 20)

#endif
