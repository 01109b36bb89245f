/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembering that slurmd or slurmstepd lacks a privilege. */
#include "common/cgroup/privileges.h"

#include <fcntl.h>

#include "common/util/file.h"
#include "common/util/text.h"

static struct text mark_path(enum feature feature, const char *spool_dir)
{
	struct text path = { 0 };

	text_add(&path, "%s/cgroup2x.lacks_%s", spool_dir,
		 feature_info(feature)->key);
	return path;
}

bool privilege_mark_missing(enum feature feature, const char *spool_dir)
{
	scoped_close int fd =
		file_open(AT_FDCWD, mark_path(feature, spool_dir).str,
			  O_WRONLY | O_CREAT | O_EXCL);

	return fd != -EEXIST;
}

void privilege_forget_missing(enum feature feature, const char *spool_dir)
{
	unlink(mark_path(feature, spool_dir).str);
}

bool privilege_is_missing(enum feature feature, const char *spool_dir)
{
	return access(mark_path(feature, spool_dir).str, F_OK) == 0;
}
