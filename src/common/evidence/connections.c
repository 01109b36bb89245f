/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The NFS servers and FUSE daemons that have requests waiting. */
#include "common/evidence/connections.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "common/evidence/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

static struct connection *find_connection(struct connections *connections,
					  const struct connection *like)
{
	for (size_t i = 0; i < connections->count; i++)
		if (connections->list[i].device == like->device &&
		    !strcmp(connections->list[i].address, like->address))
			return &connections->list[i];
	return NULL;
}

/* Several transports to one NFS server make one entry. */
static void add_connection(struct connections *connections,
			   const struct connection *new)
{
	struct connection *known = find_connection(connections, new);

	if (known)
		known->connected = known->connected || new->connected;
	else if (connections->count < CONNECTIONS_MAX)
		connections->list[connections->count++] = *new;
}

/* fusectl refuses the pread(2) that file_read() uses. */
uint64_t connection_fuse_waiting(int connection_fd)
{
	scoped_close int fd = file_open(connection_fd, "waiting", O_RDONLY);
	char digits[24] = "";
	uint64_t waiting = 0;

	if (fd >= 0 && read(fd, digits, sizeof(digits) - 1) > 0)
		text_number(digits, 10, &waiting);
	return waiting;
}

static void read_fuse(int sys_fd, struct connections *connections)
{
	scoped_close int top_fd = dir_open(sys_fd, "fs/fuse/connections");
	scoped_closedir DIR *top = dir_list(top_fd);
	const char *name;

	while ((name = dir_next(top))) {
		scoped_close int fd = dir_open(top_fd, name);
		struct connection new = { .steady = true };
		uint64_t number = 0;

		connections->fuse_total++;
		text_number(name, 10, &number);
		new.device = mountinfo_device(number);
		new.waiting = connection_fuse_waiting(fd);
		if (new.waiting)
			add_connection(connections, &new);
	}
}

/*
 * Add the servers of one RPC client, if it has requests waiting. The kernel
 * calls a client's set of transports a "switch". We use the switch's count of
 * requests, because that is kept while the transports are down. A transport's
 * own file may then say only "<closed>".
 */
static void read_switch(int switch_fd, struct connections *connections)
{
	scoped_closedir DIR *transports = dir_list(switch_fd);
	scoped_free char *info = NULL;
	uint64_t waiting = 0;
	const char *name;

	if (file_read(switch_fd, "xprt_switch_info", &info) == 0)
		text_number(
			text_after(strstr(info, "queue_len="), "queue_len="),
			10, &waiting);
	while (waiting && (name = dir_next(transports))) {
		scoped_close int fd = dir_open(switch_fd, name);
		struct connection new = { .waiting = waiting };
		scoped_free char *address = NULL;
		scoped_free char *state = NULL;

		if (file_read(fd, "dstaddr", &address) < 0 ||
		    file_read(fd, "xprt_state", &state) < 0)
			continue;
		text_clean(new.address, sizeof(new.address), address,
			   strcspn(address, "\n"));
		new.connected = strstr(state, "CONNECTED") != NULL;
		if (*new.address)
			add_connection(connections, &new);
	}
}

/* One look: list the connections that have requests waiting now. */
static void take_sample(int sys_fd, struct connections *connections)
{
	scoped_close int top_fd =
		dir_open(sys_fd, "kernel/sunrpc/xprt-switches");
	scoped_closedir DIR *top = dir_list(top_fd);
	const char *name;

	memset(connections, 0, sizeof(*connections));
	while ((name = dir_next(top))) {
		scoped_close int fd = dir_open(top_fd, name);

		read_switch(fd, connections);
	}
	read_fuse(sys_fd, connections);
}

void connections_read(int sys_fd, struct connections *connections)
{
	take_sample(sys_fd, connections);
	for (int i = 0; i < CONNECTION_LOOKS && connections->count; i++) {
		struct connections now;
		size_t kept = 0;

		clock_sleep_ms(CONNECTION_LOOK_MS);
		take_sample(sys_fd, &now);
		for (size_t j = 0; j < connections->count; j++) {
			struct connection old = connections->list[j];
			const struct connection *new =
				find_connection(&now, &old);

			if (!new)
				continue;
			old.connected = old.connected || new->connected;
			old.steady = old.steady && old.waiting == new->waiting;
			connections->list[kept++] = old;
		}
		connections->count = kept;
	}
}

bool connection_is_fuse(const struct connection *connection)
{
	return !*connection->address;
}

bool connection_serves(const struct connection *connection,
		       const struct mount_entry *mount)
{
	if (connection_is_fuse(connection))
		return connection->device == mount->device;
	return text_starts(mount->type, "nfs") &&
	       !strcmp(connection->address, mount->address);
}

int64_t connection_fuse_mounted_ms(uint64_t connection, struct stat *status)
{
	struct text path = { 0 };

	text_add(&path, FUSE_CONNECTIONS "/%" PRIu64, connection);
	if (stat(path.str, status) < 0)
		return last_error();
	return status->st_ctim.tv_sec * SECOND_MS +
	       status->st_ctim.tv_nsec / 1000000;
}
