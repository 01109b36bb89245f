/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Telling the user, once, that the step has hit PidsPerCpu. */
#include "plugins/task/cgroup2x/monitor/forks.h"

#include <inttypes.h>

#include "common/cgroup/pids.h"

void forks_open(struct forks *forks, const struct watch *watch)
{
	forks->events_fd =
		watch->pids_cap ? pids_open_events(watch->cg) : -EBADF;
	/* Until it has been read, the file counts as changed. */
	if (forks->events_fd >= 0)
		pids_were_refused(watch->cg, forks->events_fd);
}

void forks_close(struct forks *forks)
{
	release_fd(&forks->events_fd);
}

static void tell(const struct watch *watch, uint64_t peak)
{
	struct json_object *event = event_create("pids_limit", &watch->source);
	struct word step = event_step_word(&watch->source);
	struct text text = { 0 };

	if (watch_enforces(watch))
		text_add(&text,
			 "step %s reached its limit of %" PRIu64
			 " processes and threads on %s, and can start no more "
			 "until some exit. %s",
			 step.str, watch->pids_cap, watch->source.node,
			 watch->pids_cap < pids_node_capacity() / 2 ?
				 "If it needs that many, ask for more CPUs." :
				 "That is half of what the node can have.");
	else
		text_add(&text,
			 "step %s had %" PRIu64
			 " processes and threads on %s. It would have been "
			 "held to %" PRIu64 ", but Enforce=no.",
			 step.str, peak, watch->source.node, watch->pids_cap);
	event_set_text(event, "action",
		       watch_enforces(watch) ? "refused" : "would_refuse");
	event_set_number(event, "cap", watch->pids_cap);
	report_incident(watch->reporter, event, text.str);
}

void forks_check(struct forks *forks, const struct watch *watch)
{
	uint64_t peak = 0;
	int refused;

	if (forks->events_fd < 0)
		return;
	refused = pids_were_refused(watch->cg, forks->events_fd);
	if (!watch_enforces(watch))
		peak = pids_peak(watch->cg);
	if (watch_enforces(watch) ? refused > 0 : peak > watch->pids_cap) {
		tell(watch, peak);
		forks_close(forks);
	} else if (refused < 0) {
		forks_close(forks);
	}
}
