/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The NFS servers and FUSE daemons that have requests waiting, as sysfs shows
 * them. No request is sent to a server or a daemon, so one that hangs cannot
 * block these functions.
 */
#ifndef CGROUP2X_EVIDENCE_CONNECTIONS_H
#define CGROUP2X_EVIDENCE_CONNECTIONS_H

#include <sys/stat.h>

#include "common/proc/mountinfo.h"

#define CONNECTIONS_MAX 32

/* One NFS server, or one FUSE connection. */
struct connection {
	char address[MOUNT_ADDRESS_SIZE]; /* an NFS server's; "" for FUSE */
	dev_t device; /* FUSE: the device number of its mounts */
	uint64_t waiting; /* how many requests were waiting at the first look */
	bool connected; /* NFS: whether a transport was up at some look */
	bool steady; /* FUSE: whether waiting was the same at every look */
};

struct connections {
	size_t fuse_total; /* all FUSE connections, even those not in list */
	size_t count;
	struct connection list[CONNECTIONS_MAX];
};

/*
 * Find the connections that have requests waiting at each of several looks.
 * sys_fd is /sys. If the first look finds any, this sleeps between the looks:
 * see CONNECTION_LOOKS. NFS servers show only from Linux 5.14, and FUSE
 * connections only if fusectl is mounted. Connections beyond CONNECTIONS_MAX
 * are left out.
 */
void connections_read(int sys_fd, struct connections *connections);

/*
 * How many requests wait on a FUSE connection, or 0 if that cannot be read.
 * connection_fd is its directory in FUSE_CONNECTIONS.
 */
uint64_t connection_fuse_waiting(int connection_fd);

/* Whether this is a FUSE connection, as opposed to an NFS server. */
bool connection_is_fuse(const struct connection *connection);

/* Whether the mount's requests go over this connection. */
bool connection_serves(const struct connection *connection,
		       const struct mount_entry *mount);

#define FUSE_CONNECTIONS "/sys/fs/fuse/connections"

/*
 * When the FUSE connection with this number was mounted, in milliseconds since
 * the epoch; or a negative errno. status gets the stat of its directory, whose
 * owner is the mount's.
 */
int64_t connection_fuse_mounted_ms(uint64_t connection, struct stat *status);

#endif
