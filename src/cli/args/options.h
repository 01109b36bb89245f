/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. All commands share one parser and one set of options. */
#ifndef CGROUP2X_CLI_ARGS_OPTIONS_H
#define CGROUP2X_CLI_ARGS_OPTIONS_H

#include "cli/args/selection.h"
#include "common/util/base.h"

struct options {
	/* Each of these strings is NULL unless its option was given. */
	const char *config;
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
	/* The rows in each table of "report"; SIZE_MAX for all. */
	size_t top;
	/* The letters of the options that were used, each once. */
	char given[32];
	/* The words that are no options. The list ends with NULL. */
	char *const *operands;
};

/* Fill in options, which points into argv. Complains if it returns -EINVAL. */
int options_parse(struct options *options, int argc, char **argv);

/*
 * Complain and return -EINVAL if an option was used that the command does not
 * take. letters names those that it does take.
 */
int options_restrict(const struct options *options, const char *command,
		     const char *letters);

#endif
