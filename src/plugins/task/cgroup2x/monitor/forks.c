/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#include "plugins/task/cgroup2x/monitor/forks.h"

#include <inttypes.h>

#include "common/cgroup/pids.h"

void forks_open(struct forks *forks, const struct step *step)
{
	forks->events_fd = step->pids_cap ? pids_open_events(step->cg) : -EBADF;
	/* Until it has been read, the file counts as changed. */
	if (forks->events_fd >= 0)
		pids_read_refusals(step->cg, forks->events_fd);
}

void forks_close(struct forks *forks)
{
	release_fd(&forks->events_fd);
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
	event_set_text(event, "action",
		       step_enforces(step) ? "refused" : "would_refuse");
	event_set_number(event, "cap", step->pids_cap);
	report_incident(step->reporter, event, text.str);
	if (step_enforces(step))
		job_comment_offer(step->comment, COMMENT_PIDS_LIMIT,
				  "reached its limit of %" PRIu64
				  " processes and threads",
				  step->pids_cap);
}

void forks_check(struct forks *forks, const struct step *step)
{
	uint64_t peak = 0;
	int refused;

	if (forks->events_fd < 0)
		return;
	refused = pids_read_refusals(step->cg, forks->events_fd);
	if (!step_enforces(step))
		peak = pids_peak(step->cg);
	if (step_enforces(step) ? refused > 0 : peak > step->pids_cap) {
		tell(step, peak);
		forks_close(forks);
	} else if (refused < 0) {
		forks_close(forks);
	}
}
