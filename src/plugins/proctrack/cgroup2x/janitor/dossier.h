/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor knows of one step, and what it does about it each round. */
#ifndef CGROUP2X_PROCTRACK_JANITOR_DOSSIER_H
#define CGROUP2X_PROCTRACK_JANITOR_DOSSIER_H

#include <sys/queue.h>

#include "common/cgroup/notes.h"
#include "common/policy/ending.h"
#include "plugins/proctrack/cgroup2x/janitor/office.h"
#include "plugins/proctrack/cgroup2x/janitor/pulse.h"
#include "plugins/proctrack/cgroup2x/janitor/witness.h"

/* Tells a step from a later one at the same path. */
struct step_identity {
	ino_t inode;
	bool has_owner; /* false for a step of the stock plugin */
	struct step_owner owner;
};

struct dossier {
	LIST_ENTRY(dossier) link;
	struct step_identity identity;
	struct step_name name;
	struct event_source source;
	struct ending ending;
	struct pulse pulse;
	struct witness witness;
	int64_t opened_ms;
	int64_t seen_ms; /* the last round in which its cgroup was there */
	int64_t stepd_gone_ms;
	int64_t next_kill_ms;
	size_t bomb_size; /* in processes, as its job ended; 0 if it was none */
	uint32_t kills;
	bool was_reported; /* as unkillable, perhaps by an earlier slurmd */
	bool told_of_helpers;
	bool is_bomb;
	bool needs_no_grace; /* a bomb whose tasks have no use for KillWait */
	bool fed;
	bool sparing; /* the last kill found a core dump */
	bool must_drain;
	bool drained;
	bool ran_program;
};

void dossier_identify(const struct stepcg *cg, struct step_identity *identity);
bool dossier_matches(const struct dossier *dossier,
		     const struct step_identity *identity);

struct dossier *dossier_create(const struct stepcg *cg,
			       const struct step_identity *identity,
			       const struct office *office);
void dossier_destroy(struct dossier *dossier);

/* Once a round, while the step's cgroup is there. */
void dossier_review(struct dossier *dossier, const struct stepcg *cg,
		    struct office *office);

/* Once a round, after that. True when there is nothing left to do. */
bool dossier_is_closed(struct dossier *dossier, struct office *office);

void dossier_add_to_agenda(const struct dossier *dossier,
			   const struct office *office, struct agenda *agenda);

#endif
