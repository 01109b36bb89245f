/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which mount a thread waits on, and which mounts do not answer. This touches
 * none of them, but can block in /proc: keep it off any thread with a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_HUNG_MOUNTS_H
#define CGROUP2X_EVIDENCE_HUNG_MOUNTS_H

#include "common/evidence/cause.h"
#include "common/evidence/connections.h"
#include "common/evidence/waitpoint.h"

#define SILENT_MOUNTS_MAX 8

/* Cleaned text. Each is "" where it is not known. */
struct hung_mount {
	char mount[128];
	char fs_type[32];
	char server[96]; /* a host, or a FUSE daemon as "bindfs (pid 42)" */
	uint64_t connection; /* of FUSE, as fusectl numbers it; or 0 */
};

struct silent_mounts {
	size_t count;
	struct hung_mount list[SILENT_MOUNTS_MAX];
};

/* What is read once for all the threads of a step. Start from {0}. */
struct mount_survey {
	bool done;
	struct connections connections;
	bool is_silent[CONNECTIONS_MAX];
	struct silent_mounts silent;
};

/* Start from {0}. */
struct mount_finding {
	struct hung_mount waiting_on; /* has an fs_type only if it is certain */
	char likely_type[32]; /* of the mount behind a bare wait for pages */
};

/*
 * Does nothing for a thread whose stack rules a mount out. Otherwise the first
 * call makes the survey, which later ones leave as it is.
 */
void hung_mounts_find(struct mount_survey *survey, struct look_cache *cache,
		      pid_t tid, const struct stack_reading *reading,
		      const struct waitpoint *point,
		      struct mount_finding *finding);

/* The caller's own that do not answer, as work for child_run(). */
int hung_mounts_list(void *silent);

#endif
