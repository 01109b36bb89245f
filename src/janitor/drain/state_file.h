/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor keeps on disk: whose drain it is. All else is in cgroups. */
#ifndef CGROUP2X_JANITOR_DRAIN_STATE_FILE_H
#define CGROUP2X_JANITOR_DRAIN_STATE_FILE_H

#include "common/report/event.h"
#include "janitor/drain/rule.h"
#include "common/janitor_protocol.h"

struct janitor_state {
	struct drain_history history;
	struct event_source source; /* the step that our reason names */
	enum drain_move unrecorded; /* one that may have been made */
	int64_t reminded_ms; /* the latest still_drained record, or 0 */
};

/* A missing file is an empty state, and so is the state after a failure. */
int state_load(struct janitor_state *state, const char *spool_dir);

/* Replaces the file in one move. */
int state_save(const struct janitor_state *state, const char *spool_dir);

#endif
