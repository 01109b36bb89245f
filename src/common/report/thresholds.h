/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_REPORT_THRESHOLDS_H
#define CGROUP2X_REPORT_THRESHOLDS_H

#include <stdint.h>

/* So many lines show what is going on in a step, */
#define RATELIMIT_BURST 10

/* and after those, one in this time shows that it goes on. */
#define RATELIMIT_INTERVAL_MS INT64_C(10000)

/* About a megabyte for a destination that hangs. */
#define QUEUED_LINES_MAX 1024

/* A step's end waits no longer for such a destination. */
#define STEP_FLUSH_MS 500

/* A writer that holds the record's lock for longer is stopped or starved. */
#define RECORD_LOCK_TRIES 100

/* A block of the spool's disk each, for an EventProgram that hangs. */
#define QUEUED_RECORDS_MAX 1024

/* A record that is not whole after this long has lost its writer. */
#define DRAFT_LIFE_MS 600000

#endif
