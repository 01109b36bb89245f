/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small files, as /proc and the cgroup file systems have them. */
#ifndef CGROUP2X_UTIL_FILE_H
#define CGROUP2X_UTIL_FILE_H

#include <sys/types.h>

#include "common/util/base.h"
#include "common/util/text.h"

/* Returns a descriptor. Follows no symbolic link in the last component. */
int dir_open(int dir_fd, const char *name);

/* List a directory without disturbing dir_fd. NULL and errno on failure. */
DIR *dir_list(int dir_fd);

/*
 * The name of the next subdirectory, or NULL. errno is then 0 at the true end,
 * and is left as it was if dir is NULL.
 */
const char *dir_next(DIR *dir);

/* Returns a descriptor, which is closed on exec. */
int file_open(int dir_fd, const char *name, int flags);

/* Read a file from its start into a string that the caller frees. */
int file_reread(int fd, char **content);
int file_read(int dir_fd, const char *name, char **content);

/* Read a file that holds one number. "max" gives UINT64_MAX. */
int file_read_number(int dir_fd, const char *name, uint64_t *value);

/* Read one number from a file of "key value" lines. */
int file_read_key(int dir_fd, const char *name, const char *key,
		  uint64_t *value);

/* Write a value to a file that exists, in one call. */
int file_write(int dir_fd, const char *name, const char *value);

/* Write everything, however long the descriptor makes us wait. */
int fd_write_all(int fd, const char *data, size_t length);

/* What follows key and its blanks at the start of a line, or NULL. */
const char *keyed_text(const char *content, const char *key);

/* The decimal number there, or 0 if there is none. */
uint64_t keyed_number(const char *content, const char *key);

/*
 * Put a file in place, whole or not at all, through a draft in the same folder.
 * There is no fsync, which can hang.
 */
int file_replace(int dir_fd, const char *name, const char *content,
		 mode_t mode);

/* Find name in the first of dirs, a list with colons, that has it. */
bool file_search(const char *dirs, const char *name, struct text *path);

void fd_close_above(int highest);

#endif
