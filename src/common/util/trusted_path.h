/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Checking that no other user can change a file that we are about to run or
 * load.
 */
#ifndef CGROUP2X_UTIL_TRUSTED_PATH_H
#define CGROUP2X_UTIL_TRUSTED_PATH_H

#include "common/util/text.h"

/*
 * Resolve path into one without symbolic links, which the caller frees. Use the
 * resolved path from then on. Returns -EPERM if anyone but root and user could
 * change the file, or put another in its place. On failure, the cause is added
 * to problem.
 */
int trusted_path(const char *path, uid_t user, char **resolved,
		 struct text *problem);

#endif
