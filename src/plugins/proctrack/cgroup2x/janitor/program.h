/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#ifndef CGROUP2X_PROCTRACK_JANITOR_PROGRAM_H
#define CGROUP2X_PROCTRACK_JANITOR_PROGRAM_H

#include "plugins/proctrack/cgroup2x/janitor/office.h"

/* Runs it as Slurm does, on a thread of its own, and returns at once. */
void program_run(struct office *office, const struct event_source *source);

#endif
