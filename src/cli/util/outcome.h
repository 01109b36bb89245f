/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The exit status of the command, as cgroup2x(8) gives it. */
#ifndef CGROUP2X_CLI_UTIL_OUTCOME_H
#define CGROUP2X_CLI_UTIL_OUTCOME_H

enum outcome {
	OUTCOME_FINE,
	OUTCOME_FINDING, /* the answer is bad news, or nothing was found */
	OUTCOME_TROUBLE, /* the command could not do all that was asked */
};

#endif
