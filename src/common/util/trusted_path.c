/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether another user could change a file that we are about to run. */
#include "common/util/trusted_path.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

static int add_last_error(const char *path, struct text *problem)
{
	int rc = last_error();

	text_add(problem, "%s: %s", path, error_word(rc).str);
	return rc;
}

/*
 * Check that only root and user can change one file or folder. With
 * may_be_sticky, a sticky folder such as /tmp passes too, since others can add
 * names there but cannot replace ours. That is not safe enough for the file's
 * own folder, where another user could have made the file's name first.
 */
static int check_entry(const char *path, uid_t user, bool may_be_sticky,
		       struct text *problem)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return add_last_error(path, problem);
	if (status.st_uid != 0 && status.st_uid != user) {
		text_add(problem, "%s belongs to uid %u", path, status.st_uid);
		return -EPERM;
	}
	if ((status.st_mode & (S_IWGRP | S_IWOTH)) &&
	    !(may_be_sticky && (status.st_mode & S_ISVTX))) {
		text_add(problem, "%s has mode %04o", path,
			 status.st_mode & ALLPERMS);
		return -EPERM;
	}
	return 0;
}

/*
 * Resolve path, and check each of its components. They are checked from the
 * root down, so that nobody can swap one that has already been checked.
 */
static int resolve(const char *path, uid_t user, char **resolved,
		   struct text *problem)
{
	scoped_free char *real = realpath(path, NULL);
	int rc;

	if (!real)
		return add_last_error(path, problem);
	rc = check_entry("/", user, true, problem);
	for (char *at = real; rc == 0 && (at = strchr(at + 1, '/'));) {
		*at = '\0';
		rc = check_entry(real, user, true, problem);
		*at = '/';
	}
	if (rc == 0)
		rc = check_entry(real, user, false, problem);
	if (rc < 0)
		return rc;
	*resolved = real;
	real = NULL;
	return 0;
}

int trusted_path(const char *path, uid_t user, char **resolved,
		 struct text *problem)
{
	scoped_free char *dir = NULL;
	const char *slash = strrchr(path, '/');
	struct text copy = { 0 };
	struct text file = { 0 };
	int rc;

	/*
	 * Check the file's folder first. Otherwise another user could put a
	 * symbolic link there, and lead us to any file of root's.
	 */
	text_add(&copy, "%s", path);
	rc = resolve(dirname(copy.str), user, &dir, problem);
	if (rc < 0)
		return rc;
	text_add(&file, "%s/%s", dir, slash ? slash + 1 : path);
	return resolve(file.str, user, resolved, problem);
}
