/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#include "janitor/steps/stuck_report.h"

#include <string.h>

#include "common/cgroup/memory.h"
#include "common/thresholds.h"
#include "common/proc/evidence_words.h"
#include "common/util/clock.h"

static struct progress take_progress(const struct stepcg *cg,
				     const struct pidlist *survivors)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	return (struct progress){ survivors->count, usage.step_bytes };
}

static uint64_t freed_bytes(const struct progress *before,
			    const struct progress *now)
{
	uint64_t freed = growth(now->memory_bytes, before->memory_bytes);

	return freed >= PROGRESS_FREED_BYTES ? freed : 0;
}

/*
 * Adds the finding to text, and says whether there was any progress. That a
 * thread has run is none: each SIGKILL may wake it, and so does each retry.
 */
static bool add_progress(struct text *text, const struct progress *before,
			 const struct progress *now)
{
	uint64_t freed = freed_bytes(before, now);

	if (now->threads < before->threads)
		text_add(text, "making progress: %s exited",
			 count_word(before->threads - now->threads,
				    "thread has", "threads have")
				 .str);
	else if (freed)
		text_add(text, "making progress: %s freed",
			 size_word(freed).str);
	else
		text_add(text, "no progress");
	return now->threads < before->threads || freed;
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
	for (size_t i = 0; i < evidence->silent.count; i++) {
		struct text mount = { 0 };

		evidence_add_mount(&mount, &evidence->silent.list[i]);
		report_log(reporter, level, "step %s: %s does not answer", step,
			   mount.str);
	}
}

/* Anyone can read a node's reason, so this has no arguments and no paths. */
static void remember(struct stuck_report *report,
		     const struct evidence *evidence, const char *step)
{
	const struct evidence_group *first = &evidence->groups[0];
	struct text summary = { 0 };

	text_add(&summary, DRAIN_PREFIX ": step %s has %s: ", step,
		 count_word(evidence->processes, "stuck process",
			    "stuck processes")
			 .str);
	evidence_add_summary(&summary, first);
	evidence_add_verdict(&summary, evidence);
	text_copy(report->summary, sizeof(report->summary), summary.str);
	memcpy(report->wchan, first->wchan, sizeof(report->wchan));
	report->cause = cause_name(first->cause);
}

static void record_unkillable(const struct stuck_report *report,
			      const struct evidence *evidence,
			      const struct event_source *source, bool progress,
			      const char *message, struct reporter *reporter)
{
	struct json_object *event = event_create("unkillable", source);

	event_set_number(event, "duration_ms",
			 (uint64_t)(clock_now_ms() - report->since_ms));
	event_set_text(event, "wchan", report->wchan);
	event_set_text(event, "cause", report->cause);
	event_set_flag(event, "progress", progress);
	evidence_to_json(evidence, event);
	report_event(reporter, REPORT_ERROR, event, message);
}

/* False if the survivors went while we were looking. */
static bool log_evidence(struct stuck_report *report, const struct stepcg *cg,
			 const struct pidlist *survivors, bool overdue,
			 const struct event_source *source,
			 struct reporter *reporter)
{
	scoped_free struct evidence *evidence = malloc(sizeof(*evidence));
	struct progress now = take_progress(cg, survivors);
	struct word step = event_step_word(source);
	int64_t waited_ms = clock_now_ms() - report->since_ms;
	struct text message = { 0 };
	bool progress;

	if (!evidence ||
	    evidence_collect(survivors, STACKS_BUDGET_MS, evidence) < 0 ||
	    !evidence->group_count)
		return false;
	if (freed_bytes(&report->progress, &now))
		evidence_note_falling_memory(evidence);
	remember(report, evidence, step.str);
	text_add(&message, "step %s%s%s: %s still there %s after SIGKILL%s; ",
		 step.str, *source->user ? " of user " : "", source->user,
		 count_word(evidence->processes, "process is", "processes are")
			 .str,
		 span_word(waited_ms).str,
		 overdue ? ", and UnkillableStepTimeout is over" : "");
	progress = add_progress(&message, &report->progress, &now);
	report->progress = now;
	/* A slurmd that restarts logs it again, but records it only once. */
	if (overdue && !report->recorded)
		record_unkillable(report, evidence, source, progress,
				  message.str, reporter);
	else
		report_log(reporter, overdue ? REPORT_ERROR : REPORT_INFO, "%s",
			   message.str);
	report->recorded = report->recorded || overdue;
	log_groups(evidence, step.str, overdue ? REPORT_ERROR : REPORT_INFO,
		   reporter);
	return true;
}

int64_t stuck_report_observe(struct stuck_report *report,
			     const struct stepcg *cg,
			     const struct step_facts *facts,
			     const struct pidlist *survivors,
			     const struct event_source *source,
			     struct reporter *reporter)
{
	const int64_t timeout_ms = facts->terms.timeout_ms;
	const int64_t since_ms = ending_since_ms(facts);
	const int64_t now_ms = clock_now_ms();
	const int64_t near_ms = since_ms + timeout_ms - TIMER_EARLY_MS;
	int64_t early_ms = since_ms + timeout_ms / 2;
	bool overdue = now_ms >= since_ms + timeout_ms;

	/* To examine thousands that are going would only hold them up. */
	if (survivors->count >= report->progress.threads)
		early_ms = MIN(early_ms, since_ms + FIRST_EVIDENCE_MS);
	/* Progress takes two looks, so the first one says nothing. */
	if (!report->resisting) {
		report->resisting = true;
		report->overdue = false;
		report->since_ms = since_ms;
		report->progress = take_progress(cg, survivors);
	} else if (!report->overdue && overdue) {
		report->overdue = log_evidence(report, cg, survivors, true,
					       source, reporter);
	} else if (!report->overdue && !report->logged && now_ms >= early_ms) {
		report->logged = log_evidence(report, cg, survivors, false,
					      source, reporter);
	}
	if (now_ms >= near_ms)
		memcpy(report->reason, report->summary, sizeof(report->reason));
	if (report->overdue)
		return NEVER_MS;
	if (report->logged && !overdue)
		return now_ms < near_ms ? near_ms : NEVER_MS;
	return early_ms > now_ms ? early_ms : now_ms + EVIDENCE_RETRY_MS;
}

void stuck_report_conclude(struct stuck_report *report, int64_t gone_ms,
			   const struct event_source *source,
			   struct reporter *reporter)
{
	struct text message = { 0 };
	struct json_object *event;
	int64_t took_ms;

	if (!report->resisting)
		return;
	report->resisting = false;
	took_ms = (gone_ms > report->since_ms ? gone_ms : clock_now_ms()) -
		  report->since_ms;
	if (took_ms < SLOW_EXIT_MS && !report->overdue)
		return;
	event = event_create("slow_exit", source);
	event_set_number(event, "duration_ms", (uint64_t)took_ms);
	event_set_flag(event, "overdue", report->overdue);
	event_set_text(event, "wchan", report->wchan);
	event_set_text(event, "cause", report->cause ? report->cause : "");
	text_add(&message,
		 "the last process of step %s exited %s after SIGKILL",
		 event_step_word(source).str, span_word(took_ms).str);
	report_event(reporter, REPORT_INFO, event, message.str);
}
