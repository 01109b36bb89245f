/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the kernel log says of OOM kills. It is the only place that names a
 * victim without tracing, but a part of it is rate-limited and all of it may
 * be unreadable, so it adds detail to a kill and never counts one.
 */
#ifndef CGROUP2X_TASK_OOM_KMSG_H
#define CGROUP2X_TASK_OOM_KMSG_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/oom/blame.h"

#define KMSG_PATH_SIZE 512

struct kmsg_kill {
	pid_t pid;
	int64_t time_ms; /* on the log's own clock */
	enum oom_origin origin;
	uint64_t resident_bytes; /* private and shared, but not of files */
	char name[PROC_NAME_SIZE];
	char cgroup[KMSG_PATH_SIZE]; /* the victim's, or "" */
	char limit[KMSG_PATH_SIZE]; /* the one that ran out, or "" */
};

/* A kill is told in two records. Start from {0}. */
struct kmsg_parser {
	struct kmsg_kill summary;
};

/* Open the log at its present end. */
int kmsg_open(void);

/* True if the record completes a kill. */
bool kmsg_parse(struct kmsg_parser *parser, const char *record,
		struct kmsg_kill *kill);

/* The next kill in the log; false if there is none yet. Never blocks. */
bool kmsg_next(int fd, struct kmsg_parser *parser, struct kmsg_kill *kill);

#endif
