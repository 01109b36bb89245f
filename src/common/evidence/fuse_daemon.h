/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finding the process that serves a FUSE mount. This reads the descriptors of
 * every process on the node, and can block. Do not call it from a thread that
 * has a deadline.
 */
#ifndef CGROUP2X_EVIDENCE_FUSE_DAEMON_H
#define CGROUP2X_EVIDENCE_FUSE_DAEMON_H

#include "common/evidence/look_cache.h"
#include "common/proc/mountinfo.h"

/*
 * Of the processes that have /dev/fuse open, return the one that fits the mount
 * best. Returns 0 if none fits, or if two fit equally well. is_only_connection
 * says that the node has no other FUSE connection.
 */
pid_t fuse_daemon_find(struct look_cache *cache,
		       const struct mount_entry *mount,
		       bool is_only_connection);

#endif
