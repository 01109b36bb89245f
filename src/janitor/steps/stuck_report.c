/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Putting on record what resists SIGKILL, and how long it took to go. */
#include "janitor/steps/stuck_report.h"

#include <string.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/thresholds.h"
#include "common/evidence/record.h"
#include "common/evidence/words.h"
#include "common/util/clock.h"
#include "janitor/steps/thresholds.h"

static bool is_unlisted(const struct pidlist *survivors)
{
	return survivors->pids[0] == UNLISTED_THREADS;
}

static struct progress take_progress(const struct stepcg *cg,
				     const struct pidlist *survivors)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	return (struct progress){ is_unlisted(survivors) ? 0 : survivors->count,
				  usage.step_bytes };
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
	const bool has_exits = now->threads && now->threads < before->threads;
	uint64_t freed = freed_bytes(before, now);

	if (has_exits)
		text_add(text, "making progress: %s exited",
			 count_word(before->threads - now->threads,
				    "thread has", "threads have")
				 .str);
	else if (freed)
		text_add(text, "making progress: %s freed",
			 size_word(freed).str);
	else
		text_add(text, "no progress");
	return has_exits || freed;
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

void stuck_report_drop_evidence(struct stuck_report *report)
{
	free(report->wanted_look);
	free(report->evidence);
	report->wanted_look = NULL;
	report->evidence = NULL;
	report->awaits_look = report->evidence_is_new = false;
}

void stuck_report_take_look(struct stuck_report *report,
			    const struct evidence_look *look)
{
	struct evidence *evidence;

	/* The look may have been asked for before the step was last found
	 * empty. */
	if (!report->awaits_look || report->wanted_look)
		return;
	report->awaits_look = false;
	evidence = malloc(sizeof(*evidence));
	if (evidence)
		evidence_summarize(look, evidence);
	/* Without a group, the survivors went meanwhile. */
	if (!evidence || !evidence->group_count) {
		free(evidence);
		return;
	}
	free(report->evidence);
	report->evidence = evidence;
	report->evidence_ms = report->looked_ms;
	report->evidence_threads = report->looked_threads;
	report->evidence_is_new = true;
}

/* One look at a step's survivors, for the functions below. */
struct observation {
	const struct stepcg *cg;
	const struct pidlist *survivors;
	const struct event_source *source;
	const struct context *context;
};

/* Whether the evidence still names a survivor, and counts them as they were
 * just now. */
static bool has_true_evidence(const struct stuck_report *report,
			      const struct observation *seen)
{
	const struct pidlist *survivors = seen->survivors;
	struct proc_status status;

	if (!report->evidence ||
	    (report->evidence_threads != survivors->count &&
	     clock_now_ms() >
		     report->evidence_ms + EVIDENCE_LEAD_MS + EVIDENCE_WAIT_MS))
		return false;
	if (is_unlisted(survivors))
		return proc_status_read(report->evidence->groups[0].tid,
					&status) == 0 &&
		       status.state != 'Z';
	for (size_t i = 0; i < survivors->count; i++)
		if (survivors->pids[i] == report->evidence->groups[0].tid)
			return true;
	return false;
}

/* Anyone can read a node's reason, so this has no arguments and no paths. */
static void remember(struct stuck_report *report,
		     const struct evidence *evidence,
		     const struct observation *seen)
{
	const struct evidence_group *first = &evidence->groups[0];
	struct text summary = { 0 };

	text_add(&summary, DRAIN_PREFIX ": step %s has ",
		 event_step_word(seen->source).str);
	if (evidence->group_count) {
		text_add(&summary, "%s: ",
			 count_word(evidence->processes, "stuck process",
				    "stuck processes")
				 .str);
		evidence_add_reason(&summary, evidence,
				    seen->context->config.has_private_jobs);
	} else {
		text_add(&summary, "a process that is stuck in its exit");
	}
	text_copy(report->summary, sizeof(report->summary), summary.str);
	memcpy(report->wchan, first->wchan, sizeof(report->wchan));
	report->cause = cause_name(first->cause);
}

/*
 * What can be had at once, when a look has not come in time: no stacks, and no
 * search. NULL if the survivors have gone.
 */
static struct evidence *glance(const struct observation *seen)
{
	struct evidence *evidence = malloc(sizeof(*evidence));

	if (evidence &&
	    evidence_collect(seen->cg, seen->survivors, 0, evidence) == 0 &&
	    (evidence->group_count || is_unlisted(seen->survivors)))
		return evidence;
	free(evidence);
	return NULL;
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

/* False if there is no memory for that. */
static bool log_evidence(struct stuck_report *report, struct evidence *evidence,
			 const struct observation *seen, bool overdue)
{
	const struct event_source *source = seen->source;
	struct reporter *reporter = seen->context->reporter;
	scoped_json struct json_object *event =
		event_create("unkillable", source);
	struct progress now = take_progress(seen->cg, seen->survivors);
	struct word step = event_step_word(source);
	struct step_log log = { reporter, overdue ? REPORT_ERROR : REPORT_INFO,
				step.str };
	int64_t waited_ms = clock_now_ms() - report->since_ms;
	struct text message = { 0 };
	bool progress;

	if (!event)
		return false;
	if (freed_bytes(&report->progress, &now))
		evidence_note_falling_memory(evidence);
	evidence_to_json(evidence, event);
	remember(report, evidence, seen);
	text_add(&message, "step %s%s%s: %s still there %s after SIGKILL%s; ",
		 step.str, *source->user ? " of user " : "", source->user,
		 evidence->group_count ?
			 count_word(evidence->processes, "process is",
				    "processes are")
				 .str :
			 "an exiting process is",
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

/* Ask for a look at wanted_ms. Returns when to come back for that. */
static int64_t ask_for_look(struct stuck_report *report,
			    const struct observation *seen, int64_t wanted_ms)
{
	const int64_t now_ms = clock_now_ms();

	if (report->awaits_look)
		return NEVER_MS;
	wanted_ms = MAX(wanted_ms, report->looked_ms + EVIDENCE_RETRY_MS);
	if (now_ms < wanted_ms)
		return wanted_ms;
	report->wanted_look = evidence_look_create(seen->cg, seen->survivors);
	report->awaits_look = report->wanted_look != NULL;
	report->looked_ms = now_ms;
	report->looked_threads = seen->survivors->count;
	return report->awaits_look ? NEVER_MS : now_ms + EVIDENCE_RETRY_MS;
}

/* Evidence is taken early, for the log, and again shortly before the deadline.
 */
static int64_t observe_in_time(struct stuck_report *report,
			       const struct observation *seen, int64_t early_ms)
{
	if (report->evidence_is_new && !report->logged)
		report->logged =
			log_evidence(report, report->evidence, seen, false);
	else if (report->evidence_is_new)
		remember(report, report->evidence, seen);
	report->evidence_is_new = false;
	if (!report->evidence)
		return ask_for_look(report, seen, early_ms);
	if (report->looked_ms >= report->deadline_ms - EVIDENCE_FRESH_MS &&
	    has_true_evidence(report, seen))
		return NEVER_MS;
	return ask_for_look(report, seen,
			    report->deadline_ms - EVIDENCE_LEAD_MS);
}

static int64_t observe_late(struct stuck_report *report,
			    const struct observation *seen)
{
	const int64_t now_ms = clock_now_ms();

	if (!report->record_by_ms)
		report->record_by_ms = now_ms + EVIDENCE_WAIT_MS;
	if (has_true_evidence(report, seen)) {
		report->overdue =
			log_evidence(report, report->evidence, seen, true);
		stuck_report_drop_evidence(report);
	} else {
		const int64_t again_ms = ask_for_look(report, seen, 0);
		scoped_free struct evidence *brief = NULL;

		if (now_ms < report->record_by_ms)
			return MIN(again_ms, report->record_by_ms);
		report->evidence_is_new = false;
		brief = glance(seen);
		report->overdue =
			brief && log_evidence(report, brief, seen, true);
	}
	return report->overdue ? NEVER_MS : now_ms + EVIDENCE_RETRY_MS;
}

/* A look that comes too late for the record still serves the log and the
 * reason. */
static void take_late_evidence(struct stuck_report *report,
			       const struct observation *seen)
{
	if (!report->evidence_is_new)
		return;
	log_evidence(report, report->evidence, seen, true);
	stuck_report_drop_evidence(report);
}

/* The reason has to be ready when Slurm's timer fires, evidence or none. */
static void prepare_reason(struct stuck_report *report,
			   const struct observation *seen)
{
	scoped_free struct evidence *brief =
		*report->summary ? NULL : glance(seen);

	if (brief)
		remember(report, brief, seen);
	memcpy(report->reason, report->summary, sizeof(report->reason));
}

int64_t stuck_report_observe(struct stuck_report *report,
			     const struct stepcg *cg,
			     const struct step_history *history,
			     const struct pidlist *survivors,
			     const struct event_source *source,
			     const struct context *context)
{
	const struct observation seen = { cg, survivors, source, context };
	const int64_t timeout_ms = history->timeouts.timeout_ms;
	const int64_t since_ms = ending_since_ms(history);
	const int64_t now_ms = clock_now_ms();
	const int64_t near_ms =
		ending_timer_since_ms(history) + timeout_ms - TIMER_EARLY_MS;
	int64_t early_ms = since_ms + timeout_ms / 2;
	int64_t due_ms = NEVER_MS;

	report->seen_ms = now_ms;
	report->deadline_ms = since_ms + timeout_ms;
	/* To examine thousands that are going would only hold them up. */
	if (is_unlisted(survivors) ||
	    survivors->count >= report->progress.threads)
		early_ms = MIN(early_ms, since_ms + FIRST_EVIDENCE_MS);
	/* Progress takes two looks, so the first one says nothing. */
	if (!report->resisting) {
		report->resisting = true;
		report->overdue = false;
		report->record_by_ms = 0;
		report->since_ms = since_ms;
		report->progress = take_progress(cg, survivors);
		return MAX(early_ms, now_ms + EVIDENCE_RETRY_MS);
	}
	if (report->overdue)
		take_late_evidence(report, &seen);
	else
		due_ms = now_ms < report->deadline_ms ?
				 observe_in_time(report, &seen, early_ms) :
				 observe_late(report, &seen);
	if (now_ms < near_ms)
		return MIN(due_ms, near_ms);
	prepare_reason(report, &seen);
	return due_ms;
}

const char *stuck_report_words(const struct stuck_report *report)
{
	const char *words = text_after(report->summary, DRAIN_PREFIX ": ");

	return report->resisting && words ? words : "";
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
	stuck_report_drop_evidence(report);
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
