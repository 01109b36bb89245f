/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x metrics: Prometheus text. No label takes its value from a job or a
 * record, so the set of series is small and fixed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/checks/checks.h"
#include "cli/commands.h"
#include "cli/drain/drain_finder.h"
#include "cli/log/reader.h"
#include "cli/node/leftovers.h"
#include "cli/node/node.h"
#include "cli/node/sinfo.h"
#include "cli/node/snapshot.h"
#include "cli/print/output.h"
#include "cli/summary/tally.h"
#include "cli/util/must.h"
#include "common/cgroup/features.h"
#include "common/util/clock.h"

#define PREFIX "cgroup2x_"

/* In these two lists, the last word stands for any that is not listed. */
static const char *const kinds[] = {
	"oom_kill",   "memory_signal", "storm",	     "thrash",
	"pids_limit", "sigkill",       "slow_exit",  "unkillable",
	"drain",      "still_drained", "resume",     "sweep",
	"leftover",   "storm_holds",   "resume_due", "other",
};

static const char *const limits[] = { "step",  "job",  "sibling", "inner",
				      "above", "node", "unknown" };

struct counts {
	uint64_t records[COUNT_OF(kinds)];
	uint64_t kills;
	uint64_t kills_by_limit[COUNT_OF(limits)];
	uint64_t drains;
	double held_ms;
	struct leftover_sums leftovers;
};

/* Print the HELP and TYPE lines of a metric. */
static void print_header(const char *name, const char *type, const char *help)
{
	printf("# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help,
	       name, type);
}

/* Print a whole metric that has no labels. */
static void print_metric(const char *name, const char *type, const char *help,
			 double value)
{
	print_header(name, type, help);
	printf(PREFIX "%s %.15g\n", name, value);
}

/* Print one series of a metric, after its print_header(). */
static void print_series(const char *name, const char *label, const char *word,
			 uint64_t value)
{
	printf(PREFIX "%s{%s=\"%s\"} %" PRIu64 "\n", name, label, word, value);
}

static void print_steps(const struct snapshot *snapshot)
{
	uint64_t states[STATE_COUNT] = { 0 };
	uint64_t processes = 0;
	uint64_t bytes = 0;
	int64_t stuck_ms = 0;
	int pressure = -1;

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct step_view *step = &snapshot->steps[i];

		states[step->state]++;
		processes += step->processes;
		bytes += step->memory.step_bytes;
		pressure = MAX(pressure, step->pressure);
		if (step->state == STATE_STUCK)
			stuck_ms = MAX(stuck_ms, step->stuck_ms);
	}
	print_header("steps", "gauge", "Steps on the node.");
	for (enum step_state state = 0; state < STATE_COUNT; state++)
		print_series("steps", "state", step_state_name(state),
			     states[state]);
	print_metric("processes", "gauge", "Processes in all steps.",
		     (double)processes);
	print_metric("memory_bytes", "gauge", "Memory charged to all steps.",
		     (double)bytes);
	print_metric("longest_stuck_seconds", "gauge",
		     "The longest that a present step has resisted SIGKILL.",
		     (double)stuck_ms / SECOND_MS);
	if (pressure >= 0)
		print_metric(
			"highest_memory_pressure_ratio", "gauge",
			"The largest share of the last 10 s that a step waited "
			"for memory.",
			pressure / 10000.0);
}

static void print_causes(struct snapshot *snapshot)
{
	uint64_t steps[CAUSE_COUNT] = { 0 };

	snapshot_add_evidence(snapshot);
	for (size_t i = 0; i < snapshot->count; i++)
		if (snapshot->steps[i].state == STATE_STUCK)
			steps[snapshot->steps[i].evidence->groups[0].cause]++;
	print_header(
		"stuck_steps", "gauge",
		"Steps that resist SIGKILL, by what they seem to wait for.");
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		print_series("stuck_steps", "cause", cause_name(cause),
			     steps[cause]);
}

/* Returns 0, or prints no metric and returns -EIO if sinfo does not answer. */
static int print_drain(const struct node *node, const struct snapshot *snapshot)
{
	bool has_stuck_step = false;
	int rc;

	for (size_t i = 0; i < snapshot->count; i++)
		has_stuck_step = has_stuck_step ||
				 snapshot->steps[i].state == STATE_STUCK;
	rc = sinfo_has_stuck_drain(node, has_stuck_step);
	if (rc >= 0)
		print_metric(
			"drained", "gauge",
			"Whether the node is drained for a step that resisted "
			"SIGKILL.",
			rc);
	return MIN(rc, 0);
}

/* Prints nothing if slurmd runs but cannot be inspected: 0 would be a guess. */
static void print_running(const struct node *node)
{
	const struct running running = node_inspect_slurmd(node);

	if (running.has_slurmd && !running.is_known)
		return;
	print_header("active", "gauge",
		     "Whether the running slurmd has this part.");
	print_series("active", "part", "proctrack", running.has_proctrack);
	print_series("active", "part", "task", running.has_task);
	print_series("active", "part", "janitor", running.has_janitor);
}

static void print_left_behind(const struct node *node, const char *name)
{
	const struct node_leftovers left = node_leftovers_find(node, name);

	print_metric("left_behind_shmem_bytes", "gauge",
		     "Shared memory and tmpfs that ended jobs still hold.",
		     (double)left.shmem_bytes);
	print_metric(
		"left_behind_processes", "gauge",
		"Processes of ended jobs that still run outside their cgroups.",
		(double)left.processes);
	print_metric("left_behind_mounts", "gauge",
		     "Dead FUSE mounts of ended jobs.", (double)left.mounts);
	json_object_put(left.jobs);
}

static void print_checks(const struct node *node)
{
	scoped_free struct findings *findings =
		must(calloc(1, sizeof(*findings)));

	check_node(node, findings);
	print_header("check_findings", "gauge", "Findings of cgroup2x check.");
	for (enum severity level = SEVERITY_NOTE; level < SEVERITY_COUNT;
	     level++)
		print_series("check_findings", "result", severity_name(level),
			     findings->totals[level]);
	print_header("kernel_feature", "gauge",
		     "Whether the kernel offers it.");
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
		print_series("kernel_feature", "feature",
			     feature_info(feature)->key,
			     node_has_feature(node, feature));
}

static void count_record(const struct record *record, void *data)
{
	struct counts *counts = data;
	size_t limit = 0;
	size_t kind = 0;

	while (kind + 1 < COUNT_OF(kinds) && !record_is(record, kinds[kind]))
		kind++;
	counts->records[kind]++;
	counts->kills += record->kills;
	while (limit + 1 < COUNT_OF(limits) &&
	       !record_says(record, "limit", limits[limit]))
		limit++;
	counts->kills_by_limit[limit] += record->kills;
	if (record_is(record, "storm_holds"))
		counts->held_ms +=
			(double)record_number(record->json, "held_ms");
	leftover_sums_add(&counts->leftovers, record);
}

/* A drain that began before the log was rotated was counted at that time. */
static void count_drain(struct json_object *drain, void *data)
{
	struct counts *counts = data;

	if (!field_flag(drain, "began_earlier"))
		counts->drains++;
}

static void print_leftovers(const struct leftover_sums *leftovers)
{
	print_metric(
		"leftover_shmem_bytes_total", "counter",
		"Shared memory that jobs left behind, in the live event log.",
		(double)leftovers->shmem_bytes);
	print_metric(
		"leftover_mounts_total", "counter",
		"Dead mounts that jobs left behind, in the live event log.",
		(double)leftovers->mounts);
	print_metric("leftover_processes_total", "counter",
		     "Processes that jobs left behind, in the live event log.",
		     (double)leftovers->processes);
}

/*
 * Count only the live log, and not its rotated files. At a rotation the
 * counters then fall to zero, which Prometheus takes for a restart. A sum over
 * all files would fall only in part when the oldest is deleted, and Prometheus
 * would count all that remains a second time.
 */
static int print_events(const char *log)
{
	struct counts counts = { 0 };
	struct drain_finder finder = { .visit = count_drain,
				       .data = &counts,
				       .is_in_order = true };
	struct reader reader = { .visit = count_record,
				 .data = &counts,
				 .visit_history = drain_finder_add,
				 .history_data = &finder };
	int rc = 0;

	if (access(log, F_OK) == 0 || errno != ENOENT)
		rc = reader_read_file(&reader, log);
	drain_finder_finish(&finder);
	if (rc < 0)
		return rc;
	print_header("events_total", "counter",
		     "Records in the live event log, but each drain once.");
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		print_series("events_total", "kind", kinds[i],
			     strcmp(kinds[i], "drain") ? counts.records[i] :
							 counts.drains);
	print_metric(
		"oom_kills_total", "counter",
		"Processes killed for lack of memory, in the live event log.",
		(double)counts.kills);
	print_header("oom_kills_by_limit_total", "counter",
		     "The same, by the limit that was reached.");
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		print_series("oom_kills_by_limit_total", "limit", limits[i],
			     counts.kills_by_limit[i]);
	print_metric("storm_held_seconds_total", "counter",
		     "The time for which storms held a retry, in the live "
		     "event log.",
		     counts.held_ms / SECOND_MS);
	print_leftovers(&counts.leftovers);
	print_metric("skipped_lines_total", "counter",
		     "Lines of the live event log that are no good record.",
		     (double)reader.skipped);
	return 0;
}

enum outcome metrics_run(const struct options *options)
{
	scoped_free struct node *node = node_create(options);
	struct snapshot snapshot;
	int rc = 0;

	if (node_read_conf(node) < 0 || node_read_settings(node) < 0) {
		complain("%s", node->problem.str);
		rc = -EIO;
	}
	print_header("build_info", "gauge",
		     "The version, and the Slurm it fits.");
	puts(PREFIX "build_info{version=\"" CGROUP2X_VERSION
		    "\",slurm=\"" BUILT_FOR_SLURM "\"} 1");
	print_checks(node);
	print_running(node);
	if (snapshot_take(&snapshot, node, options->node) == 0) {
		print_steps(&snapshot);
		print_causes(&snapshot);
	} else {
		rc = -EIO;
	}
	keep_first_error(&rc, print_drain(node, &snapshot));
	snapshot_clear(&snapshot);
	print_left_behind(node, options->node);
	if (node->has_settings && node->event_log.length)
		keep_first_error(&rc, print_events(node->event_log.str));
	print_metric("collection_success", "gauge",
		     "Whether everything could be read.", rc == 0);
	print_metric("collection_timestamp_seconds", "gauge",
		     "When these figures were taken.",
		     (double)clock_wall_ms() / SECOND_MS);
	return rc < 0 ? OUTCOME_TROUBLE : OUTCOME_FINE;
}
