/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thrash detector at work. */
#include "plugins/task/cgroup2x/thrash/detector.h"

#include <inttypes.h>

#include "common/cgroup/memory.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/activity.h"

static void add_figures(struct text *text, struct json_object *event,
			const struct thrash_figures *figures,
			const struct memory_usage *usage)
{
	uint64_t limit = MIN(usage->step_limit_bytes, usage->job_limit_bytes);

	text_add(text,
		 "for %s it has been reading its own memory back in, with "
		 "%" PRIu64 " page faults a second and %" PRIu64
		 " microseconds of work between them",
		 span_word(figures->span_ms / SECOND_MS * SECOND_MS).str,
		 figures->faults_per_second, figures->user_us_per_fault);
	if (figures->stall_percent >= 0) {
		text_add(text, ", stalled %d%% of the time",
			 figures->stall_percent);
		field_set_number(event, "stall_percent",
				 (uint64_t)figures->stall_percent);
	}
	if (limit != NO_LIMIT) {
		text_add(text, ", under a limit of %s", size_word(limit).str);
		field_set_number(event, "limit_bytes", limit);
	}
	field_set_number(event, "duration_ms", (uint64_t)figures->span_ms);
	field_set_number(event, "faults_per_second",
			 figures->faults_per_second);
	field_set_number(event, "user_us_per_fault",
			 figures->user_us_per_fault);
}

static void comment(const struct step *step, bool is_ended,
		    const struct thrash_figures *figures,
		    const struct memory_usage *usage)
{
	uint64_t limit = MIN(usage->step_limit_bytes, usage->job_limit_bytes);

	job_comment_offer(
		step->comment, is_ended ? COMMENT_THRASH_ENDED : COMMENT_THRASH,
		"%sthrashing, with %" PRIu64 " page faults a second%s%s",
		is_ended ? "ended by ThrashAction for " : "",
		figures->faults_per_second,
		limit == NO_LIMIT ? "" : " under a memory limit of ",
		limit == NO_LIMIT ? "" : size_word(limit).str);
}

static void act(struct step *step, const struct thrash_figures *figures)
{
	bool to_end =
		!step->is_extern &&
		step->settings.value[SETTING_THRASH_ACTION] == THRASH_KILL;
	bool ends = to_end && step_enforces(step);
	struct memory_usage usage;
	struct json_object *event;
	struct text text = { 0 };

	memory_read_sizes(step->cg, &usage);
	if (ends)
		step_terminate(step);
	event = event_create("thrash", &step->source);
	text_add(&text, "step %s is thrashing on %s: ",
		 event_step_word(&step->source).str, step->source.node);
	add_figures(&text, event, figures, &usage);
	text_add(&text, ".");
	if (ends)
		step_add_ending(step, &text);
	else if (to_end)
		text_add(&text, " It would have been ended, but Enforce=no.");
	step_add_advice(step, &text);
	if (ends)
		step_add_opt_out(step, &text, SETTING_THRASH_ACTION);
	field_set_text(event, "action",
		       ends   ? "ended" :
		       to_end ? "would_end" :
				"warned");
	report_incident(step->reporter, event, text.str);
	comment(step, ends, figures, &usage);
}

void thrash_detector_check(struct thrash_detector *detector, struct step *step)
{
	const uint32_t *value = step->settings.value;
	struct thrash *history = &detector->history;
	struct thrash_figures figures;
	struct thrash_sample sample;

	if (detector->told || step->ended ||
	    value[SETTING_THRASH_ACTION] == THRASH_NONE ||
	    clock_now_ms() < history->last.time_ms + THRASH_SAMPLE_MS ||
	    activity_read_faults(step->cg, &sample) < 0 ||
	    !thrash_add_sample(history, &sample,
			       value[SETTING_THRASH_WINDOW] * SECOND_MS))
		return;
	detector->told = true;
	figures = thrash_measure(&history->first, &sample);
	act(step, &figures);
}
