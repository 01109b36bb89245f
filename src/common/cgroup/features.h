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

/* Each plugin probes the features on its own side of this one. */
#define FEATURE_FIRST_OF_TASK FEATURE_PAUSE

struct feature_info {
	const char *key; /* its name in JSON and in file names */
	const char *name; /* its name in messages */
	const char *loss; /* what happens without it */
	const char *fix; /* how an administrator can get it */
	/* True if the feature depends on the process, and not on the kernel. */
	bool is_privilege;
};

/* The feature's description, which is static and never NULL. */
const struct feature_info *feature_info(enum feature feature);

/*
 * Probe for a feature. mount is where cgroups are mounted. For a privilege, the
 * answer holds only for the calling process.
 */
bool feature_is_present(enum feature feature, enum hierarchy hierarchy,
			const char *mount);

/* Whether cgroup v2 is mounted with memory_localevents. */
bool features_have_local_events(void);

/*
 * Remembering that slurmd or slurmstepd lacks a privilege.
 *
 * One process can lack a privilege that another has, so a probe by the command
 * would prove nothing. A daemon that lacks one therefore leaves an empty file,
 * a "mark", in SlurmdSpoolDir. The mark also keeps each later slurmstepd from
 * logging the same line.
 */

/*
 * Make the mark. Returns false if it was there already, and true in any other
 * case, even if it could not be made.
 */
bool privilege_mark_missing(enum feature feature, const char *spool_dir);

/* Remove the mark. slurmd does that when it starts. */
void privilege_forget_missing(enum feature feature, const char *spool_dir);

/* Whether the mark is there. */
bool privilege_is_missing(enum feature feature, const char *spool_dir);

#endif
