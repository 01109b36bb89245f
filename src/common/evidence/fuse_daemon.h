/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process that serves a FUSE mount. This reads the descriptors of every
 * process, and can block: keep it off any thread with a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_FUSE_DAEMON_H
#define CGROUP2X_EVIDENCE_FUSE_DAEMON_H

#include "common/evidence/look_cache.h"
#include "common/proc/mountinfo.h"

/*
 * The one process that has /dev/fuse open and can be tied to the mount, or 0.
 * The argument "only" says that the node has no other FUSE connection.
 */
pid_t fuse_daemon_find(struct look_cache *cache,
		       const struct mount_entry *mount, bool only);

#endif
