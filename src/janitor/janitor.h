/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program that backs up every slurmstepd of the node. It explains
 * what resists SIGKILL, kills and removes what an ended job has left, and
 * looks after the drain. doc/architecture.md says how.
 */
#ifndef CGROUP2X_JANITOR_JANITOR_H
#define CGROUP2X_JANITOR_JANITOR_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct janitor;

/* NULL and errno on failure. */
struct janitor *janitor_create(const struct node_config *config,
			       struct reporter *reporter);

/* Accepts NULL. */
void janitor_destroy(struct janitor *janitor);

/* Readable when there is something to do. */
int janitor_fd(const struct janitor *janitor);

/* Do what is due. Returns when more is, which on a healthy node is NEVER_MS. */
int64_t janitor_run_due(struct janitor *janitor);

#endif
