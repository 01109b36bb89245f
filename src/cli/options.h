/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. */
#ifndef CGROUP2X_CLI_OPTIONS_H
#define CGROUP2X_CLI_OPTIONS_H

#include "cli/log/selection.h"
#include "common/util/base.h"

struct options {
	const char *config; /* NULL unless given, like the next two */
	const char *node;
	const char *output;
	bool json;
	bool strict;
	bool help;
	bool version;
	struct selection selection;
	size_t top; /* rows a table; SIZE_MAX for all */
	char given[16]; /* a letter for each kind of option that was used */
	char *const *operands; /* ends with NULL */
};

/* These complain when they fail. */
int options_parse(struct options *options, int argc, char **argv);
int options_restrict(const struct options *options, const char *command,
		     const char *letters);

void options_print_help(void);

#endif
