/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which files the records come from. */
#ifndef CGROUP2X_CLI_LOG_SOURCES_H
#define CGROUP2X_CLI_LOG_SOURCES_H

#include "cli/args/options.h"
#include "cli/log/reader.h"

/*
 * Read what the options select, from these files or, if the list is
 * empty, from this node's log and its rotated files. Goes on after a failure,
 * and complains of it and of skipped lines. It is a failure too if lines were
 * skipped and no record was read.
 */
int sources_read(struct reader *reader, const struct options *options,
		 char *const *files);

#endif
