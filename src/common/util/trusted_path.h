/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether another user could change a file that we are about to run. */
#ifndef CGROUP2X_UTIL_TRUSTED_PATH_H
#define CGROUP2X_UTIL_TRUSTED_PATH_H

#include "common/util/text.h"

/*
 * Resolve the path of a file into one without links, which the caller frees.
 * -EPERM if anyone but root and this user can change the file, or put another
 * in its place. On failure, problem gains the cause.
 */
int trusted_path(const char *path, uid_t user, char **resolved,
		 struct text *problem);

#endif
