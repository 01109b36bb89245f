/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parser for what the kernel log says of OOM kills.
 *
 * Without tracing, only the log names a victim. But the kernel rate-limits some
 * of its records, and slurmstepd may not be allowed to read any. So the log
 * only adds detail to a kill, and kills are never counted from it.
 */
#ifndef CGROUP2X_TASK_OOM_KMSG_H
#define CGROUP2X_TASK_OOM_KMSG_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/oom/blame.h"

#define KMSG_PATH_SIZE 512

/* One kill. The two cgroups are "" if the log has not given them. */
struct kmsg_kill {
	pid_t pid;
	int64_t time_ms; /* on the log's own clock */
	enum oom_origin origin;
	uint64_t resident_bytes; /* its anonymous and shared memory */
	char name[PROC_NAME_SIZE];
	char cgroup[KMSG_PATH_SIZE]; /* the victim's cgroup */
	char limit[KMSG_PATH_SIZE]; /* the cgroup whose limit was reached */
};

/*
 * The kernel logs a kill in two records. The first is a summary with the
 * cgroups, and is rate-limited. The second, "Killed process", is not. The
 * parser keeps the summary until the second record comes. Start from {0}.
 */
struct kmsg_parser {
	struct kmsg_kill summary;
};

/* Open the log at its present end. Returns a descriptor or a negative errno. */
int kmsg_open(void);

/* Parse one record. If it completes a kill, fill in *kill and return true. */
bool kmsg_parse(struct kmsg_parser *parser, const char *record,
		struct kmsg_kill *kill);

/*
 * Read up to the next kill. Returns false if there is none yet, and never
 * blocks.
 */
bool kmsg_next(int fd, struct kmsg_parser *parser, struct kmsg_kill *kill);

#endif
