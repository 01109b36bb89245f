/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Parsing /proc/PID/mountinfo and mountstats. Reading those files accesses no
 * mounted file system, so a mount that hangs cannot block it.
 */
#ifndef CGROUP2X_PROC_MOUNTINFO_H
#define CGROUP2X_PROC_MOUNTINFO_H

#include <limits.h>

#include "common/util/base.h"

#define MOUNT_ADDRESS_SIZE 64

/*
 * One line of mountinfo. Only address has been through text_clean(). Clean any
 * other string before it is shown.
 */
struct mount_entry {
	uint64_t id;
	dev_t device;
	char root[PATH_MAX]; /* which directory of the file system is mounted */
	char point[PATH_MAX]; /* where it is mounted */
	char type[32];
	char source[256];
	char address[MOUNT_ADDRESS_SIZE]; /* the option addr=, or "" */
	uid_t owner; /* FUSE's option user_id=, or 0 */
};

/*
 * Parse the next line of mountinfo's content, and move *at past it. Bad lines
 * are skipped. Returns false at the end.
 */
bool mountinfo_next(const char **at, struct mount_entry *entry);

/*
 * Find the mount with this id or, if id is 0, the one that path lies in.
 * Symbolic links in path are not followed. Returns false if there is none, and
 * entry may then hold some other mount.
 */
bool mountinfo_find(const char *content, uint64_t id, const char *path,
		    struct mount_entry *entry);

/*
 * Convert between a dev_t and the kernel's internal form of a device number.
 * fusectl names each FUSE connection by that form.
 */
dev_t mountinfo_device(uint64_t number);
uint64_t mountinfo_device_number(dev_t device);

/*
 * For how many seconds no request has completed on any transport of the NFS
 * mount with this source. stats is the content of mountstats. Returns 0 if one
 * of the transports is down or is neither TCP nor RDMA, or if the mount is not
 * found.
 */
uint64_t mountinfo_nfs_idle_s(const char *stats, const char *source);

#endif
