/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OomStormAction=throttle. */
#include "plugins/task/cgroup2x/storm/throttle.h"

#include "common/util/clock.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "plugins/task/cgroup2x/storm/waiter.h"

/*
 * Hold a parent that is only waiting, or extend its hold. Returns true only if
 * this call has frozen it.
 */
static bool hold_parent(const struct throttle *throttle,
			const struct step *step, struct holder *holder,
			pid_t pid)
{
	struct proc_status status;

	if (holder_extend(holder, pid, throttle->until_ms))
		return false;
	if (!waiter_is_ready(pid, ANY_CHILD) ||
	    proc_status_read(pid, &status) < 0)
		return false;
	/*
	 * The hold is a short one until the freeze has been checked. It then
	 * ends by itself if that check blocks.
	 */
	if (!waiter_freeze(step, holder, pid, ANY_CHILD,
			   clock_now_ms() + HOLD_LEASE_MS))
		return false;
	holder_extend(holder, pid, throttle->until_ms);
	holder_count(holder, pid, status.name);
	return true;
}

/*
 * Hold the new processes, and then their parents. The new processes come first
 * because they are the ones about to be killed. Returns whether a parent has
 * been frozen.
 */
static bool scan_once(struct throttle *throttle, const struct step *step,
		      struct holder *holder, const struct pidlist *members)
{
	const bool is_over_rate = clock_now_ms() < throttle->until_ms;
	scoped_pidlist struct pidlist parents = { 0 };
	scoped_pidlist struct pidlist list = { 0 };
	bool has_frozen_parent = false;

	if (stepcg_processes(step->cg, REACH_JOB, &list) < 0)
		return false;
	pidlist_subtract(&list, members);
	if (pidlist_has(members, throttle->last_parent))
		pidlist_add(&parents, throttle->last_parent);
	for (size_t i = 0; i < list.count; i++) {
		const pid_t pid = list.pids[list.count - 1 - i];
		struct proc_status status;

		if (i < THROTTLE_PARENTS_MAX &&
		    proc_status_read(pid, &status) == 0 &&
		    pidlist_has(members, status.parent)) {
			throttle->last_parent = status.parent;
			pidlist_add(&parents, status.parent);
		}
		if (is_over_rate)
			holder_add_process(holder, pid, throttle->until_ms);
	}
	pidlist_sort(&parents, 0);
	for (size_t i = 0; is_over_rate && i < parents.count; i++)
		if (hold_parent(throttle, step, holder, parents.pids[i]))
			has_frozen_parent = true;
	return has_frozen_parent;
}

void throttle_scan(struct throttle *throttle, const struct step *step,
		   struct holder *holder, const struct pidlist *members)
{
	/* A parent may have forked again between the list and its freeze. */
	if (scan_once(throttle, step, holder, members))
		scan_once(throttle, step, holder, members);
}
