/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One drain of a node, as drain_finder.h finds it in the records.
 *
 * A drain is a JSON object with the fields of "cgroup2x drains --json". Its
 * times are "start_ms", "end_ms", and "seen_ms" for the last "drain" or
 * "still_drained" record of it. "ended_by" is one of these:
 *
 * - "resume": the janitor returned the node. This replaces an earlier "exit".
 * - "exit": the last stuck process exited.
 * - "later_drain": no end was recorded, and then the node drained again.
 *   "end_ms" is then the start of that later drain, and not the true end.
 */
#ifndef CGROUP2X_CLI_DRAIN_DRAIN_H
#define CGROUP2X_CLI_DRAIN_DRAIN_H

#include "cli/args/selection.h"
#include "common/util/json.h"

/* Whether the drain has no end on record, and so no "ended_by". */
bool drain_is_open(struct json_object *drain);

/*
 * The drain's end. If that is not known, as for an open drain or one that a
 * later drain ended, this is "seen_ms".
 */
int64_t drain_last_ms(struct json_object *drain);

/*
 * Whether the drain is a selected user's, and overlaps the selected period. An
 * open drain lasts for ever. The node is not tested: the reader has done that.
 */
bool drain_is_selected(struct json_object *drain,
		       const struct selection *selection);

/*
 * The cause of a drain or an incident in words, such as "waiting on nfs4 from
 * filer3".
 */
struct text drain_cause(struct json_object *drain);

/*
 * Add "start", "end" and "duration_ms" to a drain or an incident, as far as its
 * times are known. Returns the same object.
 */
struct json_object *drain_add_dates(struct json_object *drain);

#endif
