/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OomStormAction=throttle. */
#include "plugins/task/cgroup2x/storm/throttle.h"

#include "common/thresholds.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/storm/waiter.h"

static void hold_parent(const struct throttle *throttle,
			const struct step *step, struct holder *holder,
			const struct pidlist *members)
{
	const pid_t pid = throttle->last_parent;
	struct proc_status status;

	/* The short first hold ends by itself if a look at the thread blocks.
	 */
	if (!pidlist_has(members, pid) ||
	    holder_extend(holder, pid, throttle->until_ms) ||
	    !waiter_is_ready(pid, 0) || proc_status_read(pid, &status) < 0 ||
	    !waiter_freeze(step, holder, pid, 0,
			   clock_now_ms() + HOLD_LEASE_MS))
		return;
	holder_extend(holder, pid, throttle->until_ms);
	holder_count(holder, pid, status.name);
}

void throttle_scan(struct throttle *throttle, const struct step *step,
		   struct holder *holder, const struct pidlist *members)
{
	const bool is_over_rate = clock_now_ms() < throttle->until_ms;
	scoped_pidlist struct pidlist list = { 0 };

	if (stepcg_processes(step->cg, REACH_JOB, &list) < 0)
		return;
	pidlist_subtract(&list, members);
	if (is_over_rate)
		hold_parent(throttle, step, holder, members);
	for (size_t i = 0; i < list.count; i++) {
		const pid_t pid = list.pids[list.count - 1 - i];
		struct proc_status status;

		if (i < THROTTLE_PARENTS_MAX &&
		    proc_status_read(pid, &status) == 0 &&
		    status.parent != throttle->last_parent &&
		    pidlist_has(members, status.parent)) {
			throttle->last_parent = status.parent;
			if (is_over_rate)
				hold_parent(throttle, step, holder, members);
		}
		if (is_over_rate)
			holder_add_process(holder, pid, throttle->until_ms);
	}
}
