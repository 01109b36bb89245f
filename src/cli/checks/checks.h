/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The checks of a node, and the findings that they come to. Each check_*()
 * function adds to a list of findings, and prints nothing.
 */
#ifndef CGROUP2X_CLI_CHECKS_CHECKS_H
#define CGROUP2X_CLI_CHECKS_CHECKS_H

#include "cli/node/node.h"

#define FINDINGS_MAX 48

/* These must stay in order from best to worst, since loops rely on that. */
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
	/* What to do about it. It is "" only for SEVERITY_OK. */
	struct text fix;
};

/* Start from {0}. */
struct findings {
	size_t count;
	size_t totals[SEVERITY_COUNT];
	struct finding list[FINDINGS_MAX];
};

/*
 * Add a finding with this message. Returns its empty fix, which the caller
 * fills in with text_add(). The string check is not copied. The command aborts
 * if the list already has FINDINGS_MAX findings.
 */
struct text *findings_add(struct findings *findings, const char *check,
			  enum severity severity, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* The severity as it is printed, such as "warning". */
const char *severity_name(enum severity severity);

/*
 * Run all the checks below, apart from those that need a part of the node that
 * could not be read.
 */
void check_node(const struct node *node, struct findings *findings);

/* Slurm's release, the plugins' files and the janitor's build. */
void check_install(const struct node *node, struct findings *findings);

/*
 * The two lines of slurm.conf that switch the plugins on, whether slurmd has
 * loaded what they name, and the plugins' settings.
 */
void check_switch(const struct node *node, struct findings *findings);

/*
 * Settings of Slurm's that are valid, yet defeat the plugins. A timeout that
 * cannot be parsed is a finding too.
 */
void check_slurm_conf(const struct node *node, struct findings *findings);

/*
 * Whether EventLog is on a local disk, and whether EventProgram can be run.
 * EventLog has a finding only if its mount is found and is not known as local.
 */
void check_events(const struct node *node, struct findings *findings);

/*
 * Whether sshd's PAM rules or logind let a user's login interfere with a job.
 * There is no finding about PAM if the rules can be read and lack
 * pam_slurm_adopt. There is none about logind unless it runs and
 * systemd-analyze can print its configuration.
 */
void check_logins(struct findings *findings);

/* The cgroup version, Slurm's cgroups and the kernel's features. */
void check_kernel(const struct node *node, struct findings *findings);

#endif
