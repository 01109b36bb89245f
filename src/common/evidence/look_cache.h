/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A cache of the costly reads in one look at a step's threads. A node can have
 * thousands of mounts and processes, and a step thousands of threads, so these
 * reads must not be repeated for each thread.
 */
#ifndef CGROUP2X_EVIDENCE_LOOK_CACHE_H
#define CGROUP2X_EVIDENCE_LOOK_CACHE_H

#include "common/util/pidlist.h"
#include "common/util/text.h"

/* Start from {0}. */
struct look_cache {
	struct text view; /* the mount namespace and root that mounts is for */
	char *mounts; /* the mountinfo that was read last */
	bool has_fuse_holders; /* whether fuse_holders has been filled in */
	struct pidlist fuse_holders; /* processes with /dev/fuse open */
};

#define scoped_look_cache __attribute__((cleanup(look_cache_clear)))
/* Free what the cache holds. It must not be used afterwards. */
void look_cache_clear(struct look_cache *cache);

/*
 * The content of a thread's mountinfo, or NULL if it cannot be read. proc_fd is
 * the thread's /proc directory. The result is valid until the next call.
 */
const char *look_cache_mounts(struct look_cache *cache, int proc_fd);

#endif
