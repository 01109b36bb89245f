/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's state file in SlurmdSpoolDir, which says whose drain the node
 * has. A drain outlives the cgroups of its step, so it cannot be kept in their
 * notes as the facts about a step are.
 */
#ifndef CGROUP2X_JANITOR_DRAIN_STATE_FILE_H
#define CGROUP2X_JANITOR_DRAIN_STATE_FILE_H

#include "common/report/event.h"
#include "janitor/drain/rule.h"
#include "common/janitor_protocol.h"

struct janitor_state {
	struct drain_history history;
	/*
	 * The step that was blamed at the latest drain or change of reason.
	 * Only its job id, step, uid and user are saved.
	 */
	struct event_source source;
	/*
	 * A move that has been decided on, and has no event record yet. It may
	 * or may not have reached the controller. DRAIN_NOTHING if there is
	 * none.
	 */
	enum drain_move unrecorded;
	/* When the latest still_drained record was made, or 0. */
	int64_t reminded_ms;
};

/*
 * Read the file. If it is missing, this succeeds with an empty state. After a
 * failure the state is empty too. Returns -EBADMSG for a file that is damaged
 * or has another version.
 */
int state_load(struct janitor_state *state, const char *spool_dir);

/* Replace the file atomically. Returns 0 or a negative errno. */
int state_save(const struct janitor_state *state, const char *spool_dir);

#endif
