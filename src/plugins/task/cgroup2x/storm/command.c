/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What makes two attempts the same command. */
#include "plugins/task/cgroup2x/storm/command.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/proc/proc.h"
#include "common/util/file.h"

/*
 * The hash is FNV-1a. It need not resist an attack, since a collision could
 * only delay a parent in the same step.
 */
#define HASH_BASIS UINT64_C(0xcbf29ce484222325)
#define HASH_PRIME UINT64_C(0x100000001b3)

/*
 * A command with a larger command line or environment counts as unreadable. A
 * job can make those as large as its address space, and keep the monitor busy.
 */
#define FILE_BYTES_MAX ((size_t)2 << 20)

static void add_bytes(uint64_t *hash, const void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		*hash = (*hash ^ ((const unsigned char *)bytes)[i]) *
			HASH_PRIME;
}

static void add_text(uint64_t *hash, const struct text *text)
{
	add_bytes(hash, text->str, text->length + 1);
}

static int add_file(uint64_t *hash, int proc_fd, const char *name)
{
	scoped_close int fd = file_open(proc_fd, name, O_RDONLY);
	char bytes[4096];
	size_t total = 0;
	ssize_t length;

	if (fd < 0)
		return fd;
	while ((length = read(fd, bytes, sizeof(bytes))) > 0) {
		total += (size_t)length;
		if (total > FILE_BYTES_MAX)
			return -E2BIG;
		add_bytes(hash, bytes, (size_t)length);
	}
	return length < 0 ? last_error() : 0;
}

/*
 * If stdin is a file, add its inode, size and time of change. A loop over
 * different inputs may write each of them to the same path. AT_STATX_DONT_SYNC
 * takes what the kernel has cached, so that no file server is asked.
 */
static void add_input_version(uint64_t *hash, int proc_fd)
{
	struct statx file;

	if (statx(proc_fd, "fd/0", AT_STATX_DONT_SYNC, STATX_BASIC_STATS,
		  &file) < 0 ||
	    !S_ISREG(file.stx_mode))
		return;
	add_bytes(hash, &file.stx_ino, sizeof(file.stx_ino));
	add_bytes(hash, &file.stx_size, sizeof(file.stx_size));
	add_bytes(hash, &file.stx_mtime, sizeof(file.stx_mtime));
}

static uint64_t pipe_inode(const struct text *link)
{
	uint64_t inode = 0;

	text_number(text_after(link->str, "pipe:["), 10, &inode);
	return inode;
}

int command_read(pid_t pid, struct command *command)
{
	scoped_close int proc_fd = proc_open(pid);
	const struct text folder = proc_link(pid, "cwd");
	const struct text input = proc_link(pid, "fd/0");
	const struct text output = proc_link(pid, "fd/1");
	uint64_t hash = HASH_BASIS;
	int rc = proc_fd < 0 ? proc_fd : add_file(&hash, proc_fd, "cmdline");

	/* The command line is empty in the midst of an exec. */
	if (rc == 0 && hash == HASH_BASIS)
		rc = -ENODATA;
	if (rc == 0)
		rc = add_file(&hash, proc_fd, "environ");
	if (rc < 0)
		return rc;
	add_text(&hash, &folder);
	add_text(&hash, &input);
	add_input_version(&hash, proc_fd);
	/* If the process has exited meanwhile, some of its files read empty. */
	if (!proc_has_memory(proc_fd))
		return -ESRCH;
	*command = (struct command){ .hash = hash,
				     .input_pipe = pipe_inode(&input),
				     .output_pipe = pipe_inode(&output) };
	return 0;
}

uint64_t command_program(pid_t pid)
{
	const struct text program = proc_link(pid, "exe");
	scoped_free char *name = NULL;
	uint64_t hash = HASH_BASIS;

	if (!program.length || proc_read(pid, "comm", &name) < 0)
		return 0;
	add_text(&hash, &program);
	add_bytes(&hash, name, strlen(name));
	return hash;
}
