/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading and writing small files, such as those of /proc and of cgroups. As
 * with openat(), name is relative to dir_fd, which may be AT_FDCWD except in
 * file_replace(). If dir_fd is the error of an earlier open, a call with a
 * relative name just fails too. It then gives -EBADF, and not that earlier
 * error.
 */
#ifndef CGROUP2X_UTIL_FILE_H
#define CGROUP2X_UTIL_FILE_H

#include <sys/types.h>

#include "common/util/base.h"
#include "common/util/text.h"

/*
 * Open a directory, and return its descriptor. The last component of name must
 * not be a symbolic link.
 */
int dir_open(int dir_fd, const char *name);

/*
 * Start a listing of a directory, which the caller closes. dir_fd stays open
 * and unchanged. On failure this returns NULL and sets errno.
 */
DIR *dir_list(int dir_fd);

/*
 * The name of the next subdirectory. Other files, "." and ".." are skipped.
 *
 * Returns NULL with errno 0 at the end, and NULL with another errno after an
 * error. If dir is NULL, it returns NULL and leaves errno as it is. So one test
 * of errno after a loop also catches a failure of dir_list().
 */
const char *dir_next(DIR *dir);

/*
 * Open a file, and return its descriptor, which is closed on exec. A file that
 * this creates has mode 0600.
 */
int file_open(int dir_fd, const char *name, int flags);

/*
 * Read a whole file into a string that the caller frees. file_reread() reads an
 * open file from its start, however often it has been read before.
 */
int file_reread(int fd, char **content);
int file_read(int dir_fd, const char *name, char **content);

/* Read a file that holds one number. "max" gives UINT64_MAX. */
int file_read_number(int dir_fd, const char *name, uint64_t *value);

/*
 * Read one number from a file of "key value" lines. Returns -ENODATA if no line
 * has that key and a number.
 */
int file_read_key(int dir_fd, const char *name, const char *key,
		  uint64_t *value);

/* Write a value to an existing file, in a single write(2) as cgroups need. */
int file_write(int dir_fd, const char *name, const char *value);

/* Write all of data. This waits without limit, even on a non-blocking fd. */
int fd_write_all(int fd, const char *data, size_t length);

/*
 * Find the line that starts with key and a blank. Returns what follows the
 * blanks, or NULL. The result runs on to the end of content.
 */
const char *keyed_text(const char *content, const char *key);

/* The decimal number after key, or 0 if there is none. */
uint64_t keyed_number(const char *content, const char *key);

/*
 * Write a file atomically, by renaming a draft in the same folder. It is not
 * synced to disk, because fsync() can hang. dir_fd must be an open directory. A
 * negative one, even AT_FDCWD, is returned as the error.
 */
int file_replace(int dir_fd, const char *name, const char *content,
		 mode_t mode);

/*
 * Look for name in dirs, a list of folders with colons between them. If a
 * folder has it, set path to the first such file and return true.
 */
bool file_search(const char *dirs, const char *name, struct text *path);

/* Close every descriptor with a number above highest. */
void fd_close_above(int highest);

#endif
