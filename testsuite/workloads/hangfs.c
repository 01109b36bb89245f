/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * hangfs DIRECTORY
 *
 * Mount a FUSE file system that takes every request and answers none, so that
 * whoever looks into it cannot be killed. They are let go when this exits.
 */
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#include "workload.h"

static void greet(int fd, uint64_t unique)
{
	const struct {
		struct fuse_out_header header;
		struct fuse_init_out init;
	} reply = {
		.header = { .len = sizeof(reply), .unique = unique },
		.init = { .major = FUSE_KERNEL_VERSION,
			  .minor = FUSE_KERNEL_MINOR_VERSION,
			  .max_write = 4096 },
	};

	if (write(fd, &reply, sizeof(reply)) < 0)
		err(1, "reply");
}

int main(int argc, char **argv)
{
	static union {
		struct fuse_in_header header;
		char bytes[65536];
	} request;
	int fd = open("/dev/fuse", O_RDWR);
	char options[128];

	if (argc != 2)
		errx(2, "usage: hangfs DIRECTORY");
	if (fd < 0)
		err(1, "/dev/fuse");
	snprintf(options, sizeof(options),
		 "fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other", fd);
	if (mount("hangfs", argv[1], "fuse.hangfs", 0, options) < 0)
		err(1, "%s", argv[1]);
	while (read(fd, &request, sizeof(request)) > 0)
		if (request.header.opcode == FUSE_INIT)
			greet(fd, request.header.unique);
	return 0;
}
