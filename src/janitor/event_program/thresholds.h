/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_THRESHOLDS_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_THRESHOLDS_H

/* Time for EventProgram to make a few calls to a slow controller. */
#define EVENT_PROGRAM_LIMIT_MS 30000

/* So many of its runs may resist SIGKILL; each adds to the load average. */
#define STUCK_PROGRAMS_MAX 3

#endif
