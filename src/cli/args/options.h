/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. */
#ifndef CGROUP2X_CLI_ARGS_OPTIONS_H
#define CGROUP2X_CLI_ARGS_OPTIONS_H

#include "cli/args/selection.h"
#include "common/util/base.h"

struct options {
	const char *config; /* NULL unless given, like the next five */
	const char *node;
	const char *output;
	const char *account;
	const char *partition;
	const char *reservation;
	bool drain;
	bool verbose;
	bool json;
	bool strict;
	bool help;
	bool version;
	struct selection selection;
	size_t top; /* rows a table; SIZE_MAX for all */
	char given[32]; /* a letter for each kind of option that was used */
	char *const *operands; /* ends with NULL */
};

/* These complain when they fail. */
int options_parse(struct options *options, int argc, char **argv);
int options_restrict(const struct options *options, const char *command,
		     const char *letters);

#endif
