/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a step's job is over, by slurmd's own list of the node's jobs. */
#include "common/policy/job_end.h"

#include <string.h>

#include "common/util/clock.h"

/*
 * A requeued job keeps its id, and slurmd does not save the list when it
 * launches a batch script. So a revocation ends only the steps that are older
 * than it, and older than the file, whose time is by the node's own clock.
 */
static enum job_status by_entry(const struct job_list *list,
				const struct job_entry *entry,
				int64_t created_wall_ms)
{
	int64_t created_s = created_wall_ms / SECOND_MS;

	if (!entry->revoked_s)
		return !created_wall_ms || entry->added_s <= created_s ?
			       JOB_RUNS :
			       JOB_IN_DOUBT;
	return created_wall_ms <= list->saved_wall_ms &&
			       created_s <= entry->revoked_s ?
		       JOB_OVER :
		       JOB_IN_DOUBT;
}

enum job_status job_status_of(const struct job_list *list, uint32_t job_id,
			      const char *name, int64_t created_wall_ms)
{
	enum job_status status = JOB_UNLISTED;

	for (size_t i = 0; list && i < list->count && status != JOB_RUNS; i++) {
		const struct job_entry *entry = &list->entries[i];
		enum job_status said;

		if (job_id ? entry->job_id != job_id :
			     strcmp(entry->sluid, name) != 0)
			continue;
		said = by_entry(list, entry, created_wall_ms);
		if (said != JOB_IN_DOUBT || status == JOB_UNLISTED)
			status = said;
	}
	return status;
}
