/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one writer of the node's state. It reads, lets policy/drain.h decide,
 * stores what it knows, and writes; the controller is never waited for long.
 */
#ifndef CGROUP2X_PROCTRACK_JANITOR_KEEPER_H
#define CGROUP2X_PROCTRACK_JANITOR_KEEPER_H

#include "plugins/proctrack/cgroup2x/janitor/office.h"

struct keeper;

struct keeper *keeper_create(struct office *office);

/* Accepts NULL. A call that is under way is left to end by itself. */
void keeper_destroy(struct keeper *keeper);

/* Once a round. True if the next round should come soon. */
bool keeper_attend(struct keeper *keeper, struct office *office,
		   const struct agenda *agenda);

#endif
