/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ledger: what jobs have left on this node. slurmstepd, the janitor and the
 * command share it.
 *
 * Each entry is a JSON object in a file of its own, in cgroup2x.jobs or
 * cgroup2x.left. Those folders are in SlurmdSpoolDir, and only root can read
 * them. An entry's name is its kind, a dot, and any text, as in "job.17". The
 * kinds are "job" (see pending.h), "strays" (remaining.h) and "memory"
 * (shared_memory.h).
 */
#ifndef CGROUP2X_LEFTOVERS_LEDGER_H
#define CGROUP2X_LEFTOVERS_LEDGER_H

#include "common/report/event.h"

/* The kind for a job whose leftovers have yet to be searched for. */
#define LEDGER_JOB "job"

/*
 * Write or replace an entry atomically. This adds the field "noted_ms", the
 * present time since the epoch, unless the entry has it. It releases entry,
 * even if it fails.
 */
int ledger_put(const char *spool_dir, const char *name,
	       struct json_object *entry);

bool ledger_has(const char *spool_dir, const char *name);
void ledger_remove(const char *spool_dir, const char *name);

/*
 * Read the entries of a kind into one object, in which the keys are their
 * names. Entries that cannot be read are left out. The caller releases the
 * object. Returns NULL if memory is short.
 */
struct json_object *ledger_read(const char *spool_dir, const char *kind);

/* Remove the oldest entries of a kind, until LEDGER_ENTRIES_MAX are left. */
void ledger_trim(const char *spool_dir, const char *kind);

#endif
