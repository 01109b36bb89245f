/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The queue of records that wait for EventProgram. It is a folder in
 * SlurmdSpoolDir with one numbered file for each record, so a record outlives
 * the slurmstepd that made it. Any number of processes may add records at once,
 * but only one at a time may take them. Each function returns a negative errno
 * if it fails.
 */
#ifndef CGROUP2X_REPORT_EVENT_QUEUE_H
#define CGROUP2X_REPORT_EVENT_QUEUE_H

#include "common/util/base.h"

#define EVENT_QUEUE_DIR "cgroup2x.queue"

/*
 * Open the folder, after making it if it is missing, and return its descriptor.
 * Returns -EPERM if the folder is another user's, or if others have access to
 * it.
 */
int event_queue_open(const char *spool_dir);

/* Add a record. Returns -ENOBUFS if the queue is full. */
int event_queue_add(int queue_fd, const char *line);

/* How many records wait. */
int event_queue_length(int queue_fd);

/*
 * Remove the oldest record, and return a descriptor from which it can be read.
 * Returns -ENOENT if the queue is empty.
 */
int event_queue_take(int queue_fd);

#endif
