/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's syntax for configuration files. Its own reader, up to 26.05, skips no
 * byte-order mark, does not say which line has a bad value, and cannot serve
 * the command when the installed Slurm is not the one that we were built for.
 */
#ifndef CGROUP2X_SETTINGS_CONF_FILE_H
#define CGROUP2X_SETTINGS_CONF_FILE_H

#include "common/util/text.h"

#define CONF_BLANKS " \t\v\f"

struct conf_reader {
	size_t bytes_max; /* of one file */
	int open_flags;
	bool optional; /* the first file need not exist */
	/* For each line, once it is joined and has lost its comment. */
	int (*take_line)(const char *line, void *data, struct text *problem);
	/* May change the name after Include, or refuse it. NULL for neither. */
	bool (*resolve)(struct text *name, void *data);
	void *data;
};

struct conf_pair {
	const char *key;
	size_t key_length;
	const char *value;
	size_t length;
};

/* On failure, problem gains the file, the line and the cause. */
int conf_file_read(const struct conf_reader *reader, const char *path,
		   struct text *problem);

/* Key=Value or Key="Value". Returns where it ends, or NULL if there is none. */
const char *conf_next_pair(const char *line, struct conf_pair *pair);

#endif
