/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor says about a step's survivors. */
#include "janitor/steps/stuck_report.h"

#include <string.h>

#include "common/cgroup/empty.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/thresholds.h"
#include "common/evidence/record.h"
#include "common/evidence/words.h"
#include "common/util/clock.h"
#include "janitor/steps/thresholds.h"

static bool are_unlisted(const struct pidlist *survivors)
{
	return survivors->pids[0] == UNLISTED_THREADS;
}

static struct progress measure_progress(const struct turn *turn)
{
	struct memory_usage usage;

	memory_read_sizes(turn->cg, &usage);
	return (struct progress){
		.threads = are_unlisted(&turn->survivors) ?
				   0 :
				   turn->survivors.count,
		.memory_bytes = usage.step_bytes,
	};
}

static uint64_t freed_bytes(const struct progress *before,
			    const struct progress *now)
{
	uint64_t freed = growth(now->memory_bytes, before->memory_bytes);

	return freed >= PROGRESS_FREED_BYTES ? freed : 0;
}

/*
 * Add to text whether threads have exited or memory has been freed, and return
 * that too. It is no progress that a thread has merely run: each SIGKILL may
 * wake it, and so may each retry of a call that hangs.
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

/* Whether this thread, which the evidence blames, is still a survivor. */
static bool is_survivor(const struct pidlist *survivors, pid_t tid)
{
	struct proc_status status;

	if (are_unlisted(survivors))
		return proc_status_read(tid, &status) == 0 &&
		       status.state != 'Z';
	/* A thread of slurmstepd is added last, so the list is not sorted. */
	for (size_t i = 0; i < survivors->count; i++)
		if (survivors->pids[i] == tid)
			return true;
	return false;
}

void stuck_report_add_sighting(const struct turn *turn)
{
	const struct pidlist *survivors = &turn->survivors;
	struct stuck_report *report = &turn->step->report;
	struct step_facts *facts = &turn->step->facts;

	facts->survivors.sightings++;
	facts->survivors.seen_ms = clock_now_ms();
	facts->survivors.are_fewer =
		!are_unlisted(survivors) &&
		survivors->count < report->progress.threads;
	if (facts->survivors.sightings == 1) {
		report->since_ms = stuck_since_ms(&facts->history);
		report->progress = measure_progress(turn);
	}
	facts->evidence.miscounts =
		report->evidence_threads != survivors->count;
	facts->evidence.names_a_survivor =
		report->evidence &&
		is_survivor(survivors, report->evidence->groups[0].tid);
}

/* Drop the evidence and any request for more. The summary stays. */
static void drop_evidence(struct tracked_step *step)
{
	free(step->report.request);
	free(step->report.evidence);
	step->report.request = NULL;
	step->report.evidence = NULL;
	step->facts.evidence.is_awaited = false;
	step->facts.evidence.status = EVIDENCE_NONE;
}

void stuck_report_forget_survivors(struct tracked_step *step)
{
	step->facts.survivors.sightings = 0;
	step->facts.report.logged_overdue = false;
	drop_evidence(step);
}

void stuck_report_ask_for_evidence(const struct turn *turn)
{
	struct evidence_facts *facts = &turn->step->facts.evidence;
	struct stuck_report *report = &turn->step->report;

	facts->asked_ms = clock_now_ms();
	report->asked_threads = turn->survivors.count;
	report->request = evidence_look_create(turn->cg, &turn->survivors);
	facts->is_awaited = report->request != NULL;
}

void stuck_report_take_answer(struct tracked_step *step,
			      const struct evidence_look *answer)
{
	struct evidence_facts *facts = &step->facts.evidence;
	struct stuck_report *report = &step->report;
	struct evidence *evidence;

	/* Ignore the answer to a request that has been dropped or replaced. */
	if (!facts->is_awaited || report->request)
		return;
	facts->is_awaited = false;
	evidence = malloc(sizeof(*evidence));
	if (evidence)
		evidence_summarize(answer, evidence);
	/*
	 * If there is no group of threads, the survivors have gone meanwhile,
	 * or nothing could be read about them.
	 */
	if (!evidence || !evidence->group_count) {
		free(evidence);
		return;
	}
	free(report->evidence);
	report->evidence = evidence;
	report->evidence_threads = report->asked_threads;
	facts->taken_ms = facts->asked_ms;
	facts->status = EVIDENCE_NEW;
}

/*
 * The evidence that can be had without a child process: it has no stacks, and
 * names no unlisted thread. NULL if the survivors have gone, or after an error.
 */
static struct evidence *collect_briefly(const struct turn *turn)
{
	struct evidence *evidence = malloc(sizeof(*evidence));

	if (evidence &&
	    evidence_collect(turn->cg, &turn->survivors, 0, evidence) == 0 &&
	    (evidence->group_count || are_unlisted(&turn->survivors)))
		return evidence;
	free(evidence);
	return NULL;
}

/*
 * The summary becomes the node's reason, which any user can read. So it has no
 * command's arguments and no paths.
 */
static void summarize(const struct turn *turn, const struct evidence *evidence)
{
	const struct evidence_group *first = &evidence->groups[0];
	struct stuck_report *report = &turn->step->report;
	struct text summary = { 0 };

	text_add(&summary, DRAIN_PREFIX ": step %s has ",
		 event_step_word(&turn->step->source).str);
	if (evidence->group_count) {
		text_add(&summary, "%s: ",
			 count_word(evidence->processes, "stuck process",
				    "stuck processes")
				 .str);
		evidence_add_reason(&summary, evidence,
				    turn->context->config.has_private_jobs);
	} else {
		text_add(&summary, "a process that is stuck in its exit");
	}
	text_copy(report->summary, sizeof(report->summary), summary.str);
	memcpy(report->wchan, first->wchan, sizeof(report->wchan));
	report->cause = cause_name(first->cause);
}

static void record_unkillable(const struct turn *turn,
			      struct json_object *event, bool has_progress,
			      const char *message)
{
	const struct stuck_report *report = &turn->step->report;

	field_set_number(event, "duration_ms",
			 (uint64_t)(clock_now_ms() - report->since_ms));
	field_set_text(event, "wchan", report->wchan);
	field_set_text(event, "cause", report->cause);
	field_set_flag(event, "progress", has_progress);
	report_event(turn->context->reporter, REPORT_ERROR,
		     json_object_get(event), message);
	turn->step->facts.report.recorded = true;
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

/*
 * Log the evidence. If the timeout is over, also record the step as unkillable,
 * unless it is on record already. Returns false if there is no memory.
 */
static bool publish(const struct turn *turn, struct evidence *evidence,
		    bool is_overdue)
{
	const struct event_source *source = &turn->step->source;
	struct stuck_report *report = &turn->step->report;
	scoped_json struct json_object *event =
		event_create("unkillable", source);
	const struct progress now = measure_progress(turn);
	const struct word step = event_step_word(source);
	struct step_log log = { turn->context->reporter,
				is_overdue ? REPORT_ERROR : REPORT_INFO,
				step.str };
	struct text message = { 0 };
	bool has_progress;

	if (!event)
		return false;
	if (freed_bytes(&report->progress, &now))
		evidence_note_falling_memory(evidence);
	evidence_to_json(evidence, event);
	summarize(turn, evidence);
	text_add(&message, "step %s%s%s: %s still there %s after SIGKILL%s; ",
		 step.str, *source->user ? " of user " : "", source->user,
		 evidence->group_count ?
			 count_word(evidence->processes, "process is",
				    "processes are")
				 .str :
			 "an exiting process is",
		 span_word(clock_now_ms() - report->since_ms).str,
		 is_overdue ? ", and UnkillableStepTimeout is over" : "");
	has_progress = add_progress(&message, &report->progress, &now);
	report->progress = now;
	if (is_overdue && !turn->step->facts.report.recorded)
		record_unkillable(turn, event, has_progress, message.str);
	else
		report_log(log.reporter, log.level, "%s", message.str);
	evidence_describe(event, log_line, &log);
	return true;
}

void stuck_report_log_evidence(const struct turn *turn)
{
	struct tracked_step *step = turn->step;

	step->facts.report.logged_early =
		publish(turn, step->report.evidence, false);
	step->facts.evidence.status = EVIDENCE_USED;
}

void stuck_report_renew_summary(const struct turn *turn)
{
	summarize(turn, turn->step->report.evidence);
	turn->step->facts.evidence.status = EVIDENCE_USED;
}

/* evidence is NULL if none could be had. */
static void publish_overdue(const struct turn *turn, struct evidence *evidence)
{
	struct tracked_step *step = turn->step;

	if (evidence && publish(turn, evidence, true))
		step->facts.report.logged_overdue = true;
	if (!step->facts.report.logged_overdue)
		tracked_step_due_by(step, clock_now_ms() + EVIDENCE_RETRY_MS);
}

void stuck_report_record(const struct turn *turn)
{
	publish_overdue(turn, turn->step->report.evidence);
	drop_evidence(turn->step);
}

void stuck_report_record_briefly(const struct turn *turn)
{
	struct evidence_facts *facts = &turn->step->facts.evidence;
	scoped_free struct evidence *brief = collect_briefly(turn);

	/* Any evidence at hand is out of date, and must not be logged later. */
	if (facts->status == EVIDENCE_NEW)
		facts->status = EVIDENCE_USED;
	publish_overdue(turn, brief);
}

/*
 * The reason has to be ready when Slurm's timer fires, even without evidence.
 */
void stuck_report_prepare_reason(const struct turn *turn)
{
	struct stuck_report *report = &turn->step->report;
	scoped_free struct evidence *brief =
		*report->summary ? NULL : collect_briefly(turn);

	if (brief)
		summarize(turn, brief);
	memcpy(report->reason, report->summary, sizeof(report->reason));
	turn->step->facts.report.has_reason = *report->reason != '\0';
}

void stuck_report_write_notes(const struct turn *turn)
{
	const struct tracked_step *step = turn->step;
	const char *words = text_after(step->report.summary, DRAIN_PREFIX ": ");

	if (step->facts.report.recorded)
		notes_mark(turn->cg, MARK_REPORTED);
	if (words)
		notes_write_stuck(turn->cg,
				  life_has_survivors(step->state) ? words : "");
}

/* The wait notes the exact moment at which the step became empty. */
static int64_t find_exit_ms(const struct turn *turn)
{
	const struct step_facts *facts = &turn->step->facts;
	const int64_t empty_ms = facts->cgroup == CGROUP_OWN ?
					 notes_mark_ms(turn->cg, MARK_EMPTY) :
					 0;

	return empty_ms > facts->survivors.seen_ms ? empty_ms : clock_now_ms();
}

void stuck_report_record_exit(const struct turn *turn)
{
	struct tracked_step *step = turn->step;
	const struct stuck_report *report = &step->report;
	const int64_t took_ms = find_exit_ms(turn) - report->since_ms;
	const bool was_overdue = life_is_unkillable(step->state);
	struct text message = { 0 };
	struct json_object *event;

	stuck_report_forget_survivors(step);
	if (took_ms < SLOW_EXIT_MS && !was_overdue)
		return;
	event = event_create("slow_exit", &step->source);
	field_set_number(event, "duration_ms", (uint64_t)took_ms);
	field_set_flag(event, "overdue", was_overdue);
	field_set_text(event, "wchan", report->wchan);
	field_set_text(event, "cause", report->cause ? report->cause : "");
	text_add(&message,
		 "the last process of step %s exited %s after SIGKILL",
		 event_step_word(&step->source).str, span_word(took_ms).str);
	report_event(turn->context->reporter, REPORT_INFO, event, message.str);
}
