/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the run of a job that a step belongs to is over. */
#include "janitor/steps/job_end.h"

/* What a list says of one job. */
struct job_listing {
	bool is_listed;
	/*
	 * True if the list has an entry for each run, and the step does not
	 * know the SLUID of its own run.
	 */
	bool may_be_another_run;
	uint64_t revocation; /* a fingerprint of the revoked entries, or 0 */
};

static void add_entry(struct job_listing *found, const struct job_entry *entry)
{
	found->is_listed = true;
	if (entry->revoked_s)
		found->revocation += (entry->revoked_s << 32) + entry->added_s;
}

/*
 * Sum up the job's entries. An entry matches by SLUID if both it and the step
 * have one, and otherwise by job id.
 */
static struct job_listing look_up(const struct job_end *end,
				  const struct job_list *list)
{
	const struct job_entry *last = list->entries + list->count;
	const struct job_entry *entry;
	struct job_listing found = { 0 };

	/* The entries without a SLUID, which sort first. */
	for (entry = list->entries + job_list_seek(list, 0, end->job_id);
	     entry < last && !entry->sluid && entry->job_id == end->job_id;
	     entry++)
		add_entry(&found, entry);
	/*
	 * The entries with a SLUID, which is at least 1. A step that has no
	 * SLUID must try them all.
	 */
	for (entry = list->entries + job_list_seek(list, MAX(end->sluid, 1), 0);
	     entry < last && (!end->sluid || entry->sluid == end->sluid);
	     entry++) {
		if (!end->sluid && entry->job_id != end->job_id)
			continue;
		add_entry(&found, entry);
		found.may_be_another_run = !end->sluid;
	}
	return found;
}

void job_end_take_list(struct job_end *end, const struct job_list *list)
{
	const struct job_listing found = look_up(end, list);
	const bool is_first_list = end->status == JOB_UNSEEN;
	const bool is_new_revocation = found.revocation != end->revocation;

	if (end->status == JOB_OVER)
		return;
	end->is_listed = found.is_listed;
	if (!found.revocation) {
		/*
		 * Doubt ends only if this very run is listed as not revoked. If
		 * the entry has gone, it may merely have expired.
		 */
		if (is_first_list ||
		    (found.is_listed && !found.may_be_another_run))
			end->status = JOB_RUNS;
		return;
	}
	if (is_new_revocation) {
		if (is_first_list || found.may_be_another_run)
			end->status = JOB_IN_DOUBT;
		else
			end->status = JOB_OVER;
	}
	end->revocation = found.revocation;
}

void job_end_take_answer(struct job_end *end, const struct job_view *job)
{
	if (job->over || (end->run && job->run > end->run))
		end->status = JOB_OVER;
	/*
	 * The controller says that this very run goes on. If the job has been
	 * requeued, the revocation was an earlier run's. In a first run nothing
	 * explains the revocation, so the doubt stays.
	 */
	else if (end->status == JOB_IN_DOUBT && end->run > 1 &&
		 end->run == job->run)
		end->status = JOB_RUNS;
}
