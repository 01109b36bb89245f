/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A temporary folder for each test. */
#include "scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define LIVE_BYTES 256
#define DESCRIPTORS_MAX 64

static char folder[PATH_MAX];

static void need(bool done, const char *path)
{
	if (done)
		return;
	perror(path);
	abort();
}

/* Memory is the default: thousands of folders are slow on a busy disk. */
int scratch_enter(void **state)
{
	const char *parent = getenv("TMPDIR");

	(void)state;
	if (!parent)
		parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
	snprintf(folder, sizeof(folder), "%s/cgroup2x-XXXXXX", parent);
	need(mkdtemp(folder) && chdir(folder) == 0, folder);
	return 0;
}

int scratch_leave(void **state)
{
	(void)state;
	need(chdir("/") == 0, "/");
	remove_all(folder);
	return 0;
}

static void make_parents(const char *path)
{
	char parent[PATH_MAX];

	for (const char *end = path; (end = strchr(end, '/')); end++) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(end - path),
			 path);
		mkdir(parent, 0700);
	}
}

static void store(const char *path, const void *bytes, size_t length, int flags)
{
	int fd = open(path, O_WRONLY | O_CREAT | flags, 0600);

	if (fd < 0) {
		make_parents(path);
		fd = open(path, O_WRONLY | O_CREAT | flags, 0600);
	}
	need(fd >= 0 && pwrite(fd, bytes, length, 0) == (ssize_t)length, path);
	close(fd);
}

void put_bytes(const char *path, const void *bytes, size_t length)
{
	store(path, bytes, length, O_TRUNC);
}

void put(const char *path, const char *content)
{
	put_bytes(path, content, strlen(content));
}

void put_live(const char *dir, const char *name, const char *format, ...)
{
	char content[LIVE_BYTES];
	char path[PATH_MAX];
	va_list args;
	int length;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	va_start(args, format);
	length = vsnprintf(content, sizeof(content), format, args);
	va_end(args);
	need(length >= 0 && length < LIVE_BYTES, path);
	memset(content + length, '\n', (size_t)(LIVE_BYTES - length));
	store(path, content, sizeof(content), 0);
}

const char *get(const char *path)
{
	static char content[1024 * 1024];
	FILE *file = fopen(path, "re");
	size_t length = 0;

	if (file) {
		length = fread(content, 1, sizeof(content) - 1, file);
		fclose(file);
	}
	content[length] = '\0';
	return content;
}

size_t count_in(const char *path, const char *needle)
{
	size_t count = 0;

	for (const char *at = get(path); (at = strstr(at, needle)); at++)
		count++;
	return count;
}

static int remove_one(const char *path, const struct stat *status, int type,
		      struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

void remove_all(const char *path)
{
	need(nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0, path);
}

size_t count_descriptors(void)
{
	size_t count = 0;

	for (int fd = 0; fd < DESCRIPTORS_MAX; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}
