/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A reader for files in the syntax of slurm.conf, with its comments, continued
 * lines and Include.
 *
 * Slurm's own reader is not used, for three reasons. Up to 26.05, it does not
 * skip a byte-order mark. It does not say which line has a bad value. And the
 * command could not call it when the installed Slurm is not the one that we
 * were built for.
 */
#ifndef CGROUP2X_SETTINGS_CONF_FILE_H
#define CGROUP2X_SETTINGS_CONF_FILE_H

#include "common/util/text.h"

#define CONF_BLANKS " \t\v\f"

struct conf_reader {
	size_t bytes_max; /* a file of this size or more is refused */
	int open_flags; /* added to O_RDONLY */
	/* True if the top file need not exist. An included file always must. */
	bool optional;
	/*
	 * Called for each line that is not blank or an Include. Continued lines
	 * have been joined, and the comment is gone. To stop the read, add the
	 * cause to problem and return a negative errno.
	 */
	int (*take_line)(const char *line, void *data, struct text *problem);
	/*
	 * If not NULL, called with the name after each Include. It may change
	 * the name, or return false to skip that file.
	 */
	bool (*resolve)(struct text *name, void *data);
	void *data;
};

/* The strings point into the line, and do not end with a NUL. */
struct conf_pair {
	const char *key;
	size_t key_length;
	const char *value;
	size_t length; /* the length of value */
};

/*
 * Read a file and those that it includes. On failure, the file, the line and
 * the cause are added to problem.
 */
int conf_file_read(const struct conf_reader *reader, const char *path,
		   struct text *problem);

/*
 * Parse the Key=Value or Key="Value" at the start of line. Returns where it
 * ends, or NULL if the line does not start with one. An empty value needs
 * quotes. "+=", "-=", "*=" and "/=" are all taken for "=".
 */
const char *conf_next_pair(const char *line, struct conf_pair *pair);

#endif
