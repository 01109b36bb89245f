/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of EventProgram. */
#ifndef CGROUP2X_JANITOR_EVENT_PROGRAM_THRESHOLDS_H
#define CGROUP2X_JANITOR_EVENT_PROGRAM_THRESHOLDS_H

/*
 * A run is killed after this long. That is time enough for a few calls to a
 * slow controller.
 */
#define EVENT_PROGRAM_LIMIT_MS 30000

/*
 * While this many earlier runs resist SIGKILL, no new one is started. Each
 * stuck process adds to the node's load average.
 */
#define STUCK_PROGRAMS_MAX 3

#endif
