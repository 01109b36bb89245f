/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The part of slurmd that backs up every slurmstepd of the node. It explains
 * what resists SIGKILL, kills and removes what an ended job has left, and
 * looks after the drain. doc/architecture.md says how.
 */
#ifndef CGROUP2X_JANITOR_JANITOR_H
#define CGROUP2X_JANITOR_JANITOR_H

#include "common/slurm/site.h"

struct janitor;

/* started_ms is a time by which slurmd had launched nothing. NULL and errno. */
struct janitor *janitor_create(const struct site *site, int64_t started_ms);

/* Accepts NULL. */
void janitor_destroy(struct janitor *janitor);

/* Readable when there is something to attend to. */
int janitor_fd(const struct janitor *janitor);

/* Do what is due. Returns when more is, which on a healthy node is NEVER_MS. */
int64_t janitor_attend(struct janitor *janitor);

#endif
