/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of a node that has been read, and what they come to. */
#ifndef CGROUP2X_CLI_CHECKS_CHECKS_H
#define CGROUP2X_CLI_CHECKS_CHECKS_H

#include "cli/node/node.h"

#define FINDINGS_MAX 48

enum severity {
	SEVERITY_OK,
	SEVERITY_NOTE, /* a feature is lost, or could not be looked at */
	SEVERITY_WARNING, /* jobs run, but less safely than they could */
	SEVERITY_ERROR, /* the plugins cannot run here */
	SEVERITY_COUNT,
};

struct finding {
	const char *check; /* a name that scripts can rely on */
	enum severity severity;
	struct text message;
	struct text fix; /* "" only if all is well */
};

/* Start from {0}. */
struct findings {
	size_t count;
	size_t totals[SEVERITY_COUNT];
	struct finding list[FINDINGS_MAX];
};

/* Returns the new finding's fix, to be filled in. */
struct text *findings_add(struct findings *findings, const char *check,
			  enum severity severity, const char *format, ...)
	PRINTF_LIKE(4, 5);

const char *severity_name(enum severity severity);

/* Every check. */
void check_node(const struct node *node, struct findings *findings);

/* The release of Slurm, and the plugins' files. */
void check_install(const struct node *node, struct findings *findings);

/* The two lines that switch the plugins on, and their settings. */
void check_switch(const struct node *node, struct findings *findings);

/* Settings of Slurm's that are valid, yet defeat the plugins. */
void check_slurm_conf(const struct node *node, struct findings *findings);

/* EventLog and EventProgram. Each gives no finding if there is no need. */
void check_events(const struct node *node, struct findings *findings);

/* Logins. */
void check_logins(struct findings *findings);

/* The cgroup version and the kernel's features. */
void check_kernel(const struct node *node, struct findings *findings);

#endif
