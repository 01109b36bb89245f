/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The task plugin's part in slurmd. */
#include "plugins/task/cgroup2x/node.h"

#include "common/cgroup/scan.h"
#include "common/proc/trace.h"
#include "common/slurm/headers.h"
#include "common/slurm/service.h"
#include "common/slurm/site.h"

#define THAW_INTERVAL_MS 5000

static struct site site;

static void thaw_if_orphaned(const struct stepcg *cg, void *data)
{
	(void)data;
	if (stepcg_is_paused(cg) && !stepcg_find_stepd(cg))
		stepcg_pause(cg, false);
}

static int64_t thaw_orphans(void *state)
{
	(void)state;
	scan_steps(&(struct scan){ .hierarchy = HIERARCHY_V2,
				   .mount = site.mount,
				   .node = site.node,
				   .step = thaw_if_orphaned });
	return THAW_INTERVAL_MS;
}

/* Without the janitor, nobody else lifts the pause of a dead slurmstepd. */
static const struct service_work thaw_work = { .name = "cg2x-thaw",
					       .round = thaw_orphans };

int node_start(void)
{
	int rc = site_load(&site);

	if (rc < 0)
		return rc;
	site_log_missing(&site, FEATURE_FIRST_OF_TASK, FEATURE_COUNT);
	if (!site.settings.value[SETTING_TRACE_KILLS])
		trace_stop();
	else if ((rc = trace_start()) < 0)
		error("cgroup2x: TraceKills=yes has no effect: cannot set up "
		      "tracing in /sys/kernel/tracing: %s",
		      error_word(rc).str);
	if (!site.has_our_proctrack && hierarchy_at(site.mount) == HIERARCHY_V2)
		service_start(&thaw_work);
	return 0;
}

/* The tracing instance stays, for the steps that outlive this slurmd. */
void node_stop(void)
{
	service_stop();
}
