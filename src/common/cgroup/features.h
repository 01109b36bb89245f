/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The optional kernel features that we use, and whether this node has them.
 * Each is found by a probe, and never from the kernel's version.
 */
#ifndef CGROUP2X_CGROUP_FEATURES_H
#define CGROUP2X_CGROUP_FEATURES_H

#include "common/cgroup/stepcg.h"

enum feature {
	/* The proctrack plugin uses these. */
	FEATURE_KILL,
	FEATURE_EVENTS,
	FEATURE_PIDFD,
	FEATURE_NOTES,
	/* The task plugin uses these. */
	FEATURE_PAUSE,
	FEATURE_OOM_GROUP,
	FEATURE_KILLS_ADD_UP,
	FEATURE_PEAK,
	FEATURE_PSI,
	FEATURE_PIDS,
	FEATURE_KMSG,
	FEATURE_COUNT,
};

#define FEATURE_FIRST_OF_TASK FEATURE_PAUSE

struct feature_info {
	const char *key; /* its name in JSON and in file names */
	const char *name; /* its name in messages */
	const char *loss; /* what happens without it */
	const char *fix; /* how an administrator can get it */
	bool is_privilege; /* it depends on the process, not on the kernel */
};

const struct feature_info *feature_info(enum feature feature);

/*
 * Probe for a feature. mount is where cgroups are mounted. For a privilege, the
 * answer holds only for the calling process.
 */
bool feature_is_present(enum feature feature, enum hierarchy hierarchy,
			const char *mount);

/* Whether cgroup v2 is mounted with memory_localevents. */
bool features_have_local_events(void);

#endif
