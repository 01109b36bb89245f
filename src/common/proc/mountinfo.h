/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of /proc/PID/mountinfo. Reading it touches no mounted system. */
#ifndef CGROUP2X_PROC_MOUNTINFO_H
#define CGROUP2X_PROC_MOUNTINFO_H

#include <limits.h>

#include "common/util/base.h"

#define MOUNT_ADDRESS_SIZE 64

/* The text is as the kernel has it, and not yet cleaned. */
struct mount_entry {
	uint64_t id;
	dev_t device;
	char root[PATH_MAX]; /* the directory of the file system that is mounted
			      */
	char point[PATH_MAX];
	char type[32];
	char source[256];
	char address[MOUNT_ADDRESS_SIZE]; /* the option addr=, or "" */
	uid_t owner; /* FUSE's option user_id=, or 0 */
};

/* Read the next entry and move *at past it. False at the end. */
bool mountinfo_next(const char **at, struct mount_entry *entry);

/* The mount with this id or, if id is 0, the one that path lies in. */
bool mountinfo_find(const char *content, uint64_t id, const char *path,
		    struct mount_entry *entry);

/* A device from the kernel's own number, which names a FUSE connection. */
dev_t mountinfo_device(uint64_t number);
uint64_t mountinfo_device_number(dev_t device);

/*
 * From the content of "mountstats": for how long no request has ended on the
 * transports of the NFS mount with this source. 0 if one of them is down.
 */
uint64_t mountinfo_nfs_idle_s(const char *stats, const char *source);

#endif
