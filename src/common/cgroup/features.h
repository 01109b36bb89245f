/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this kernel offers, found by looking and never from its version. */
#ifndef CGROUP2X_CGROUP_FEATURES_H
#define CGROUP2X_CGROUP_FEATURES_H

#include "common/cgroup/stepcg.h"

enum feature {
	FEATURE_KILL,
	FEATURE_EVENTS,
	FEATURE_PIDFD,
	FEATURE_NOTES,
	/* From here on, the task plugin's. */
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
	const char *key; /* for JSON */
	const char *name;
	const char *loss; /* what happens without it */
	const char *fix;
	bool is_privilege; /* one process may have it, and another not */
};

const struct feature_info *feature_info(enum feature feature);

bool feature_is_present(enum feature feature, enum hierarchy hierarchy,
			const char *mount);

/* Whether cgroup v2 is mounted with memory_localevents. */
bool features_have_local_events(void);

#endif
