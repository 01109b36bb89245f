/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#include "janitor/steps/stuck_report.h"

#include <string.h>

#include "common/cgroup/memory.h"
#include "common/evidence/record.h"
#include "common/evidence/words.h"
#include "common/thresholds.h"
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

struct step_log {
	struct reporter *reporter;
	enum report_level level;
	const char *step;
};

static void log_line(const char *line, void *data)
{
	const struct step_log *log = data;

	report_log(log->reporter, log->level, "step %s: %s", log->step, line);
}

/* Anyone can read a node's reason, so this has no arguments and no paths. */
static void remember(struct stuck_report *report,
		     const struct evidence *evidence, struct json_object *event,
		     const char *step)
{
	const struct evidence_group *first = &evidence->groups[0];
	struct text summary = { 0 };

	text_add(&summary, DRAIN_PREFIX ": step %s has %s: ", step,
		 count_word(evidence->processes, "stuck process",
			    "stuck processes")
			 .str);
	evidence_add_summary(&summary, field_item(event, "stuck", 0));
	evidence_add_verdict(&summary, evidence);
	text_copy(report->summary, sizeof(report->summary), summary.str);
	memcpy(report->wchan, first->wchan, sizeof(report->wchan));
	report->cause = cause_name(first->cause);
}

static void record_unkillable(const struct stuck_report *report,
			      struct json_object *event, bool progress,
			      const char *message, struct reporter *reporter)
{
	field_set_number(event, "duration_ms",
			 (uint64_t)(clock_now_ms() - report->since_ms));
	field_set_text(event, "wchan", report->wchan);
	field_set_text(event, "cause", report->cause);
	field_set_flag(event, "progress", progress);
	report_event(reporter, REPORT_ERROR, json_object_get(event), message);
}

/* False if the survivors went while we were looking. */
static bool log_evidence(struct stuck_report *report, const struct stepcg *cg,
			 const struct pidlist *survivors, bool overdue,
			 const struct event_source *source,
			 struct reporter *reporter)
{
	scoped_free struct evidence *evidence = malloc(sizeof(*evidence));
	scoped_json struct json_object *event =
		event_create("unkillable", source);
	struct progress now = take_progress(cg, survivors);
	struct word step = event_step_word(source);
	struct step_log log = { reporter, overdue ? REPORT_ERROR : REPORT_INFO,
				step.str };
	int64_t waited_ms = clock_now_ms() - report->since_ms;
	struct text message = { 0 };
	bool progress;

	if (!evidence ||
	    evidence_collect(survivors, STACKS_BUDGET_MS, evidence) < 0 ||
	    !evidence->group_count || !event)
		return false;
	if (freed_bytes(&report->progress, &now))
		evidence_note_falling_memory(evidence);
	evidence_to_json(evidence, event);
	remember(report, evidence, event, step.str);
	text_add(&message, "step %s%s%s: %s still there %s after SIGKILL%s; ",
		 step.str, *source->user ? " of user " : "", source->user,
		 count_word(evidence->processes, "process is", "processes are")
			 .str,
		 span_word(waited_ms).str,
		 overdue ? ", and UnkillableStepTimeout is over" : "");
	progress = add_progress(&message, &report->progress, &now);
	report->progress = now;
	/* A janitor that restarts logs it again, but records it only once. */
	if (overdue && !report->recorded)
		record_unkillable(report, event, progress, message.str,
				  reporter);
	else
		report_log(reporter, log.level, "%s", message.str);
	report->recorded = report->recorded || overdue;
	evidence_describe(event, log_line, &log);
	return true;
}

int64_t stuck_report_observe(struct stuck_report *report,
			     const struct stepcg *cg,
			     const struct step_history *history,
			     const struct pidlist *survivors,
			     const struct event_source *source,
			     struct reporter *reporter)
{
	const int64_t timeout_ms = history->timeouts.timeout_ms;
	const int64_t since_ms = ending_since_ms(history);
	const int64_t now_ms = clock_now_ms();
	const int64_t near_ms =
		ending_timer_since_ms(history) + timeout_ms - TIMER_EARLY_MS;
	int64_t early_ms = since_ms + timeout_ms / 2;
	bool overdue = now_ms >= since_ms + timeout_ms;

	report->seen_ms = now_ms;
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
	took_ms = (gone_ms > report->seen_ms ? gone_ms : clock_now_ms()) -
		  report->since_ms;
	if (took_ms < SLOW_EXIT_MS && !report->overdue)
		return;
	event = event_create("slow_exit", source);
	field_set_number(event, "duration_ms", (uint64_t)took_ms);
	field_set_flag(event, "overdue", report->overdue);
	field_set_text(event, "wchan", report->wchan);
	field_set_text(event, "cause", report->cause ? report->cause : "");
	text_add(&message,
		 "the last process of step %s exited %s after SIGKILL",
		 event_step_word(source).str, span_word(took_ms).str);
	report_event(reporter, REPORT_INFO, event, message.str);
}
