/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading the files that the command line names, or else this node's own log.
 */
#ifndef CGROUP2X_CLI_LOG_SOURCES_H
#define CGROUP2X_CLI_LOG_SOURCES_H

#include "cli/args/options.h"
#include "cli/log/reader.h"

/*
 * Read the records that the options select. files ends with NULL. If it is
 * empty, this node's log and its rotated files are read, oldest first.
 *
 * This complains of each failure and goes on, and returns the first as a
 * negative errno. Skipped lines get a warning. They are a failure only if no
 * record at all could be read. The result is then -EBADMSG, whatever failed
 * before.
 */
int sources_read(struct reader *reader, const struct options *options,
		 char *const *files);

#endif
