/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The NFS servers and FUSE daemons that have requests waiting, as sysfs shows
 * them. Nothing is asked of a server or a daemon.
 */
#ifndef CGROUP2X_EVIDENCE_CONNECTIONS_H
#define CGROUP2X_EVIDENCE_CONNECTIONS_H

#include <sys/stat.h>

#include "common/proc/mountinfo.h"

#define CONNECTIONS_MAX 32

struct connection {
	char address[MOUNT_ADDRESS_SIZE]; /* an NFS server's; "" for FUSE */
	dev_t device; /* FUSE: that of its mounts */
	uint64_t waiting;
	bool connected; /* NFS: one of the transports to it is */
	bool steady; /* FUSE: the count has not moved while we looked */
};

struct connections {
	size_t fuse_total; /* with those that have nothing waiting */
	size_t count;
	struct connection list[CONNECTIONS_MAX];
};

/*
 * Find those that have requests waiting throughout a short while, which this
 * sleeps if there are any. NFS needs Linux 5.14, and FUSE a mounted fusectl.
 */
void connections_read(int sys_fd, struct connections *connections);

/* The requests that wait on the FUSE connection with this directory. */
uint64_t connection_fuse_waiting(int connection_fd);

bool connection_is_fuse(const struct connection *connection);
bool connection_serves(const struct connection *connection,
		       const struct mount_entry *mount);

#define FUSE_CONNECTIONS "/sys/fs/fuse/connections"

/* When it was mounted, since the epoch. status gets the mount's owner. */
int64_t connection_fuse_mounted_ms(uint64_t connection, struct stat *status);

#endif
