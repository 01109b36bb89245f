/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What one look at a step's threads reads only once. A node can have thousands
 * of mounts and of processes, and a step thousands of threads.
 */
#ifndef CGROUP2X_EVIDENCE_LOOK_CACHE_H
#define CGROUP2X_EVIDENCE_LOOK_CACHE_H

#include "common/util/pidlist.h"
#include "common/util/text.h"

/* Start from {0}. */
struct look_cache {
	struct text
		view; /* the mount namespace and the root that mounts is for */
	char *mounts;
	bool has_fuse_holders;
	struct pidlist
		fuse_holders; /* the processes that have /dev/fuse open */
};

#define scoped_look_cache __attribute__((cleanup(look_cache_clear)))
void look_cache_clear(struct look_cache *cache);

/* The "mountinfo" of a thread, or NULL. It is valid until the next call. */
const char *look_cache_mounts(struct look_cache *cache, int proc_fd);

#endif
