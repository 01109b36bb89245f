/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor does about a step that is a fork bomb. */
#ifndef CGROUP2X_PROCTRACK_JANITOR_BOMB_H
#define CGROUP2X_PROCTRACK_JANITOR_BOMB_H

#include "plugins/proctrack/cgroup2x/janitor/dossier.h"

/* Find out whether it is one, and if so keep room for its slurmstepd. */
void bomb_watch(struct dossier *dossier, const struct stepcg *cg,
		struct office *office);

/* Once its job is over, decide whether it forfeits its KillWait. */
void bomb_judge(struct dossier *dossier, const struct stepcg *cg);

#endif
