/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records that wait for EventProgram: a folder in SlurmdSpoolDir, with one
 * numbered file for each. Any number of processes may add, and one may take.
 */
#ifndef CGROUP2X_REPORT_EVENT_QUEUE_H
#define CGROUP2X_REPORT_EVENT_QUEUE_H

#include "common/util/base.h"

#define EVENT_QUEUE_DIR "cgroup2x.queue"

/*
 * Returns a descriptor of the folder, which is made if it is missing. -EPERM
 * unless it is ours alone.
 */
int event_queue_open(const char *spool_dir);

/* -ENOBUFS if the queue is full. */
int event_queue_add(int queue_fd, const char *line);

/* How many records wait. */
int event_queue_length(int queue_fd);

/* Remove the oldest record, and return a descriptor of it, or -ENOENT. */
int event_queue_take(int queue_fd);

#endif
