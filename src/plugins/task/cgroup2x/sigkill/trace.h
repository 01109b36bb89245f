/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who sent a SIGKILL. slurmd keeps one small tracing instance for the node,
 * and a step reads it, without consuming it, when a task dies unexplained.
 */
#ifndef CGROUP2X_TASK_SIGKILL_TRACE_H
#define CGROUP2X_TASK_SIGKILL_TRACE_H

#include "common/proc/proc.h"

struct trace_kill {
	bool oom;
	bool from_kernel; /* the sender below merely happened to be running */
	bool has_uid;
	pid_t pid;
	uid_t uid;
	char name[PROC_NAME_SIZE]; /* "" if the kernel has forgotten it */
};

/* Set the instance up, or leave it as it is if it is running. */
int trace_start(void);

/* Remove the instance, if there is one. */
void trace_stop(void);

/* Find the SIGKILL that victim got at or after since_ms. */
int trace_find_kill(pid_t victim, int64_t since_ms, struct trace_kill *kill);

/* The same, in the text of a trace, which is cut into lines on the way. */
int trace_parse(char *content, pid_t victim, int64_t since_ms,
		struct trace_kill *kill);

#endif
