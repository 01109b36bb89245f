/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#include "plugins/proctrack/cgroup2x/janitor/witness.h"

#include <string.h>

#include "common/cgroup/crowd.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/survivors.h"
#include "common/proc/evidence_json.h"
#include "common/util/clock.h"

/* An exit that takes longer than this is slow. */
#define SLOW_MS 2000
#define FIRST_EVIDENCE_MS 5000
/* Slurm's timer can fire this long before a round finds the deadline past. */
#define NEAR_MS 1000
#define STACKS_BUDGET_MS 1500
#define VITALS_THREADS_MAX 64
#define MEMORY_STEP_BYTES ((uint64_t)1024 * 1024)

static struct vitals take_vitals(const struct stepcg *cg,
				 const struct pidlist *survivors)
{
	struct vitals vitals = { .threads = survivors->count };
	struct memory_usage usage;

	for (size_t i = 0; i < MIN(survivors->count, VITALS_THREADS_MAX); i++) {
		struct proc_status status;

		if (proc_status_read(survivors->pids[i], &status) == 0)
			vitals.switches += status.switches;
	}
	memory_read_sizes(cg, &usage);
	vitals.memory_bytes = usage.step_bytes;
	return vitals;
}

/* Adds the finding to text, and says whether there was any progress. */
static bool add_progress(struct text *text, const struct vitals *before,
			 const struct vitals *now)
{
	uint64_t freed = growth(now->memory_bytes, before->memory_bytes);

	if (now->threads < before->threads)
		text_add(text, "making progress: %s exited",
			 count_word(before->threads - now->threads,
				    "thread has", "threads have")
				 .str);
	else if (now->switches == before->switches)
		text_add(text, "no progress");
	else if (freed >= MEMORY_STEP_BYTES)
		text_add(text, "making progress: %s freed",
			 size_word(freed).str);
	else
		text_add(text, "making progress: still being run");
	return now->threads < before->threads ||
	       now->switches != before->switches;
}

static void log_groups(const struct evidence *evidence, const char *step,
		       enum report_level level, struct reporter *reporter)
{
	for (size_t i = 0; i < evidence->group_count; i++) {
		const struct evidence_group *group = &evidence->groups[i];
		struct text line = { 0 };

		evidence_add_details(&line, group);
		report_log(reporter, level, "step %s: %s", step, line.str);
		if (*group->point.stack)
			report_log(reporter, level, "step %s: stack of %d: %s",
				   step, group->tid, group->point.stack);
	}
	if (evidence->ungrouped)
		report_log(reporter, level, "step %s: %s waiting elsewhere",
			   step,
			   count_word(evidence->ungrouped, "more thread is",
				      "more threads are")
				   .str);
}

/* Anyone can read a node's reason, so this has no arguments and no paths. */
static void remember(struct witness *witness, const struct evidence *evidence,
		     const char *step)
{
	const struct evidence_group *first = &evidence->groups[0];
	struct text summary = { 0 };

	text_add(&summary, DRAIN_PREFIX ": step %s has %s: ", step,
		 count_word(evidence->processes, "stuck process",
			    "stuck processes")
			 .str);
	evidence_add_summary(&summary, first);
	if (first->cause != CAUSE_UNKNOWN)
		text_add(&summary, "; looks like %s",
			 cause_words(first->cause));
	text_copy(witness->summary, sizeof(witness->summary), summary.str);
	memcpy(witness->wchan, first->wchan, sizeof(witness->wchan));
	witness->cause = cause_name(first->cause);
}

static void record_unkillable(const struct witness *witness,
			      const struct evidence *evidence,
			      const struct event_source *source, bool progress,
			      const char *message, struct reporter *reporter)
{
	struct json_object *event = event_create("unkillable", source);

	event_set_number(event, "duration_ms",
			 (uint64_t)(clock_now_ms() - witness->since_ms));
	event_set_text(event, "wchan", witness->wchan);
	event_set_text(event, "cause", witness->cause);
	event_set_flag(event, "progress", progress);
	evidence_to_json(evidence, event);
	report_event(reporter, REPORT_ERROR, event, message);
}

/* False if the survivors went while we were looking. */
static bool testify(struct witness *witness, const struct stepcg *cg,
		    const struct pidlist *survivors, bool overdue,
		    const struct event_source *source,
		    struct reporter *reporter)
{
	scoped_free struct evidence *evidence = malloc(sizeof(*evidence));
	struct vitals vitals = take_vitals(cg, survivors);
	struct word step = event_step_word(source);
	int64_t waited_ms = clock_now_ms() - witness->since_ms;
	struct text message = { 0 };
	bool progress;

	if (!evidence ||
	    evidence_collect(survivors, STACKS_BUDGET_MS, evidence) < 0 ||
	    !evidence->group_count)
		return false;
	remember(witness, evidence, step.str);
	text_add(&message, "step %s%s%s: %s still there %s after SIGKILL%s; ",
		 step.str, *source->user ? " of user " : "", source->user,
		 count_word(evidence->processes, "process is", "processes are")
			 .str,
		 span_word(waited_ms).str,
		 overdue ? ", and UnkillableStepTimeout is over" : "");
	progress = add_progress(&message, &witness->vitals, &vitals);
	witness->vitals = vitals;
	/* A slurmd that restarts logs it again, but records it only once. */
	if (overdue && notes_mark(cg, NOTE_REPORTED) != -EEXIST)
		record_unkillable(witness, evidence, source, progress,
				  message.str, reporter);
	else
		report_log(reporter, overdue ? REPORT_ERROR : REPORT_INFO, "%s",
			   message.str);
	log_groups(evidence, step.str, overdue ? REPORT_ERROR : REPORT_INFO,
		   reporter);
	return true;
}

/* To examine a crowd that is going would only hold it up. */
static int64_t first_evidence_ms(const struct ending *ending, size_t before,
				 size_t now)
{
	int64_t latest_ms = ending->timeout_ms / 2;

	return now >= CROWD && now < before ? latest_ms :
					      MIN(FIRST_EVIDENCE_MS, latest_ms);
}

void witness_observe(struct witness *witness, const struct stepcg *cg,
		     const struct ending *ending,
		     const struct event_source *source, pid_t stepd_tid,
		     struct reporter *reporter)
{
	scoped_pidlist struct pidlist survivors = { 0 };
	int64_t since_ms = ending_since_ms(ending);
	int64_t waited_ms = clock_now_ms() - since_ms;
	size_t before = witness->survivors;
	int rc = 0;

	if (since_ms && waited_ms >= SLOW_MS) {
		if (!ending->emptied || !ending->stepd_lives)
			rc = survivors_list(cg, &survivors);
		if (stepd_tid)
			keep_first_error(&rc,
					 pidlist_add(&survivors, stepd_tid));
	}
	witness->survivors = survivors.count;
	if (!survivors.count) {
		if (rc == 0)
			witness_conclude(witness, notes_time_ms(cg, NOTE_EMPTY),
					 source, reporter);
		return;
	}
	/* Progress takes two looks, so the first one says nothing. */
	if (!witness->resisting) {
		witness->resisting = true;
		witness->since_ms = since_ms;
		witness->vitals = take_vitals(cg, &survivors);
		return;
	}
	if (!witness->overdue && waited_ms >= ending->timeout_ms)
		witness->overdue = testify(witness, cg, &survivors, true,
					   source, reporter);
	else if (!witness->overdue && !witness->testified &&
		 waited_ms >=
			 first_evidence_ms(ending, before, survivors.count))
		witness->testified = testify(witness, cg, &survivors, false,
					     source, reporter);
	if (waited_ms >= ending->timeout_ms - NEAR_MS)
		memcpy(witness->reason, witness->summary,
		       sizeof(witness->reason));
}

void witness_conclude(struct witness *witness, int64_t gone_ms,
		      const struct event_source *source,
		      struct reporter *reporter)
{
	struct text message = { 0 };
	struct json_object *event;
	int64_t took_ms;

	if (!witness->resisting)
		return;
	witness->resisting = false;
	took_ms = (gone_ms > witness->since_ms ? gone_ms : clock_now_ms()) -
		  witness->since_ms;
	event = event_create("slow_exit", source);
	event_set_number(event, "duration_ms", (uint64_t)took_ms);
	event_set_flag(event, "overdue", witness->overdue);
	event_set_text(event, "wchan", witness->wchan);
	event_set_text(event, "cause", witness->cause ? witness->cause : "");
	text_add(&message,
		 "the last process of step %s exited %s after SIGKILL",
		 event_step_word(source).str, span_word(took_ms).str);
	report_event(reporter, REPORT_INFO, event, message.str);
}
