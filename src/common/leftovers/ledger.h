/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What jobs have left on this node: JSON objects, one a file, in folders of
 * slurmd's spool that only root can read. slurmstepd, the janitor and the
 * command share it. An entry's name is its kind, a dot, and anything.
 */
#ifndef CGROUP2X_LEFTOVERS_LEDGER_H
#define CGROUP2X_LEFTOVERS_LEDGER_H

#include "common/report/event.h"

/* The kind of pending.h. */
#define LEDGER_JOB "job"

/* Replace an entry in one step. Takes over the object. */
int ledger_put(const char *spool_dir, const char *name,
	       struct json_object *entry);

bool ledger_has(const char *spool_dir, const char *name);
void ledger_remove(const char *spool_dir, const char *name);

/*
 * The entries of a kind, as an object that has each under its name. The caller
 * releases it. NULL if memory is short.
 */
struct json_object *ledger_read(const char *spool_dir, const char *kind);

/* Remove the oldest entries of a kind, if there are too many. */
void ledger_trim(const char *spool_dir, const char *kind);

#endif
