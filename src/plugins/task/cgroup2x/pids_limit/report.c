/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#include "plugins/task/cgroup2x/pids_limit/report.h"

#include <inttypes.h>

#include "plugins/task/cgroup2x/pids_limit/cap.h"

void pids_watch_open(struct pids_watch *pids, const struct step *step)
{
	pids->events_fd = step->pids_cap ? pids_open_events(step->cg) : -EBADF;
	/* Until it has been read, the file counts as changed. */
	if (pids->events_fd >= 0)
		pids_read_refusals(step->cg, pids->events_fd);
}

void pids_watch_close(struct pids_watch *pids)
{
	release_fd(&pids->events_fd);
}

static void tell(const struct step *step, uint64_t peak)
{
	struct json_object *event = event_create("pids_limit", &step->source);
	struct word name = event_step_word(&step->source);
	struct text text = { 0 };

	if (step_enforces(step))
		text_add(&text,
			 "step %s reached its limit of %" PRIu64
			 " processes and threads on %s, and can start no more "
			 "until some exit. %s",
			 name.str, step->pids_cap, step->source.node,
			 step->pids_cap < pids_node_capacity() / 2 ?
				 "If it needs that many, ask for more CPUs." :
				 "That is half of what the node can have.");
	else
		text_add(&text,
			 "step %s had %" PRIu64
			 " processes and threads on %s. It would have been "
			 "held to %" PRIu64 ", but Enforce=no.",
			 name.str, peak, step->source.node, step->pids_cap);
	field_set_text(event, "action",
		       step_enforces(step) ? "refused" : "would_refuse");
	field_set_number(event, "cap", step->pids_cap);
	report_incident(step->reporter, event, text.str);
	if (step_enforces(step))
		job_comment_offer(step->comment, COMMENT_PIDS_LIMIT,
				  "reached its limit of %" PRIu64
				  " processes and threads",
				  step->pids_cap);
}

void pids_watch_check(struct pids_watch *pids, const struct step *step)
{
	uint64_t peak = 0;
	int refused;

	if (pids->events_fd < 0)
		return;
	refused = pids_read_refusals(step->cg, pids->events_fd);
	if (!step_enforces(step))
		peak = pids_peak(step->cg);
	if (step_enforces(step) ? refused > 0 : peak > step->pids_cap) {
		tell(step, peak);
		pids_watch_close(pids);
	} else if (refused < 0) {
		pids_watch_close(pids);
	}
}
