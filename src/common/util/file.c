/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small files, as /proc and the cgroup file systems have them. */
#include "common/util/file.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/util/allocation_gate.h"
#include "common/util/text.h"

/*
 * The most that is read of a file. The longest possible list of pids is less.
 */
#define FILE_SIZE_MAX ((size_t)64 * 1024 * 1024)

int file_open(int dir_fd, const char *name, int flags)
{
	int fd;

	allocation_gate_pass();
	fd = openat(dir_fd, name, flags | O_CLOEXEC | O_NOCTTY, 0600);
	return fd < 0 ? last_error() : fd;
}

int dir_open(int dir_fd, const char *name)
{
	return file_open(dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

DIR *dir_list(int dir_fd)
{
	int fd = dir_open(dir_fd, ".");
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !dir) {
		int rc = last_error();

		close(fd);
		errno = -rc;
	}
	return dir;
}

const char *dir_next(DIR *dir)
{
	while (dir) {
		const struct dirent *entry;

		errno = 0;
		/* cppcheck-suppress readdirCalled ; no stream is shared */
		entry = readdir(dir);
		if (!entry)
			break;
		if (entry->d_type == DT_DIR &&
		    strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			return entry->d_name;
	}
	return NULL;
}

int file_reread(int fd, char **content)
{
	scoped_free char *buffer = NULL;
	size_t length = 0;
	size_t size = 0;

	allocation_gate_pass();
	for (;;) {
		ssize_t got;

		if (length + 1 >= size) {
			char *larger;

			size = size ? 2 * size : 2048;
			if (size > FILE_SIZE_MAX)
				return -EFBIG;
			larger = realloc(buffer, size);
			if (!larger)
				return -ENOMEM;
			buffer = larger;
		}
		got = pread(fd, buffer + length, size - length - 1,
			    (off_t)length);
		if (got == 0)
			break;
		if (got > 0)
			length += (size_t)got;
		else if (errno != EINTR)
			return last_error();
	}
	buffer[length] = '\0';
	*content = buffer;
	buffer = NULL;
	return 0;
}

int file_read(int dir_fd, const char *name, char **content)
{
	scoped_close int fd = file_open(dir_fd, name, O_RDONLY);

	return fd < 0 ? fd : file_reread(fd, content);
}

int file_read_number(int dir_fd, const char *name, uint64_t *value)
{
	scoped_free char *content = NULL;
	int rc = file_read(dir_fd, name, &content);

	if (rc < 0)
		return rc;
	if (text_starts(content, "max"))
		*value = UINT64_MAX;
	else if (!text_number(content, 10, value))
		return -EBADMSG;
	return 0;
}

int file_read_key(int dir_fd, const char *name, const char *key,
		  uint64_t *value)
{
	scoped_free char *content = NULL;
	int rc = file_read(dir_fd, name, &content);

	if (rc < 0)
		return rc;
	return text_number(keyed_text(content, key), 10, value) ? 0 : -ENODATA;
}

int file_write(int dir_fd, const char *name, const char *value)
{
	scoped_close int fd = file_open(dir_fd, name, O_WRONLY);

	if (fd < 0)
		return fd;
	if (TEMP_FAILURE_RETRY(write(fd, value, strlen(value))) < 0)
		return last_error();
	return 0;
}

int fd_write_all(int fd, const char *data, size_t length)
{
	allocation_gate_pass();
	while (length) {
		struct pollfd writable = { .fd = fd, .events = POLLOUT };
		ssize_t written = write(fd, data, length);

		if (written > 0) {
			data += written;
			length -= (size_t)written;
		} else if (written == 0) {
			return -EIO;
		} else if (errno == EAGAIN) {
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			return last_error();
		}
	}
	return 0;
}

void fd_close_above(int highest)
{
	scoped_closedir DIR *dir = opendir("/proc/self/fd");
	const struct dirent *entry;

	/* cppcheck-suppress readdirCalled ; no stream is shared */
	while (dir && (entry = readdir(dir))) {
		uint64_t fd = 0;

		if (text_number(entry->d_name, 10, &fd) && (int)fd > highest &&
		    (int)fd != dirfd(dir))
			close((int)fd);
	}
}

const char *keyed_text(const char *content, const char *key)
{
	for (const char *line = content; line; line = strchr(line, '\n')) {
		const char *rest;

		if (*line == '\n')
			line++;
		rest = text_after(line, key);
		if (rest && (*rest == ' ' || *rest == '\t'))
			return rest + strspn(rest, " \t");
	}
	return NULL;
}

uint64_t keyed_number(const char *content, const char *key)
{
	uint64_t value = 0;

	text_number(keyed_text(content, key), 10, &value);
	return value;
}

int file_replace(int dir_fd, const char *name, const char *content, mode_t mode)
{
	scoped_close int fd = -EBADF;
	struct text draft = { 0 };
	int rc;

	if (dir_fd < 0)
		return dir_fd;
	text_add(&draft, ".cgroup2x-draft.%ld", syscall(SYS_gettid));
	unlinkat(dir_fd, draft.str, 0);
	fd = file_open(dir_fd, draft.str, O_WRONLY | O_CREAT | O_EXCL);
	rc = fd < 0 ? fd : fd_write_all(fd, content, strlen(content));
	if (rc == 0 && (fchmod(fd, mode) < 0 ||
			renameat(dir_fd, draft.str, dir_fd, name) < 0))
		rc = last_error();
	if (rc < 0)
		unlinkat(dir_fd, draft.str, 0);
	return rc;
}

bool file_search(const char *dirs, const char *name, struct text *path)
{
	while (*dirs) {
		size_t length = strcspn(dirs, ":");

		path->length = 0;
		text_add(path, "%.*s/%s", (int)length, dirs, name);
		if (length && access(path->str, F_OK) == 0)
			return true;
		dirs += length;
		if (*dirs == ':')
			dirs++;
	}
	return false;
}
