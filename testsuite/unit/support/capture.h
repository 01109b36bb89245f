/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A reporter that writes to the scratch folder. */
#ifndef CGROUP2X_UNIT_CAPTURE_H
#define CGROUP2X_UNIT_CAPTURE_H

#include "common/report/reporter.h"
#include "common/report/outbox.h"

/* Its files are "log" and "events", which start empty. user_fd may be -1. */
struct reporter *capture_open(int user_fd, bool debug);

/* Destroy it, and wait for every thread to end. */
void capture_close(struct reporter *reporter);

/* The sum of one field over the records in "events". */
uint64_t capture_sum(const char *key);

/* One that has no threads, like the janitor's, and adds to the same files. */
struct reporter *capture_directly(void);

void capture_log(enum report_level level, const char *line);

#endif
