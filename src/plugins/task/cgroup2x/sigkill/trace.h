/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * TraceKills=yes: finding out who sent a SIGKILL.
 *
 * slurmd sets up one small tracing instance for the node, which records every
 * SIGKILL and every choice of the OOM killer. When a task dies unexplained, its
 * slurmstepd reads that trace. Reading does not consume it, so all steps can
 * share it.
 */
#ifndef CGROUP2X_TASK_SIGKILL_TRACE_H
#define CGROUP2X_TASK_SIGKILL_TRACE_H

#include "common/proc/proc.h"

struct trace_kill {
	bool oom; /* true if the OOM killer chose the process */
	/*
	 * True if the kernel sent the signal. The fields below then describe a
	 * process that merely happened to be running.
	 */
	bool from_kernel;
	bool has_uid;
	pid_t pid; /* the sender's, like the uid and the name */
	uid_t uid;
	char name[PROC_NAME_SIZE]; /* "" if the kernel has forgotten it */
};

/*
 * Set the instance up, or leave it as it is if it is running. Returns 0 or a
 * negative errno.
 */
int trace_start(void);

/* Remove the instance, if there is one. */
void trace_stop(void);

/*
 * Find the first SIGKILL that victim got at or after since_ms. If the trace
 * shows only that the OOM killer chose victim, this succeeds too, and sets no
 * field but oom. Returns -ENOENT if the trace shows neither or does not exist,
 * or another negative errno if it cannot be read.
 */
int trace_find_kill(pid_t victim, int64_t since_ms, struct trace_kill *kill);

/* The parser behind trace_find_kill(). It overwrites content's newlines. */
int trace_parse(char *content, pid_t victim, int64_t since_ms,
		struct trace_kill *kill);

#endif
