/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The thread in slurmd that backs up every slurmstepd of the node. It explains
 * what resists SIGKILL, kills and removes what an ended job has left, and
 * looks after the drain. doc/architecture.md says how.
 */
#ifndef CGROUP2X_PROCTRACK_JANITOR_JANITOR_H
#define CGROUP2X_PROCTRACK_JANITOR_JANITOR_H

#include "common/slurm/service.h"

extern const struct service_work janitor_work;

#endif
