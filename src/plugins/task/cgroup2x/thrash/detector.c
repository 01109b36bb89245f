/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thrash detector: its samples, its action and its message. */
#include "plugins/task/cgroup2x/thrash/detector.h"

#include <inttypes.h>

#include "common/cgroup/memory.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/activity.h"
#include "plugins/task/cgroup2x/thrash/thresholds.h"

/* A stretch of thrashing or throttling that has lasted for ThrashWindow. */
struct spell {
	struct thrash_figures figures;
	bool is_throttled;
	uint64_t limit_bytes; /* the limit that binds, or NO_LIMIT */
};

static void describe_throttling(const struct step *step, uint64_t limit_bytes,
				struct text *text)
{
	struct memory_usage usage;

	memory_read_usage(step->cg, &usage);
	text_add(text,
		 "the kernel has made it wait for memory, since %s is over its "
		 "request of %s.",
		 usage.step_bytes > limit_bytes / 2 ? "it" : "its job",
		 size_word(limit_bytes).str);
	if (usage.unwritten_bytes > limit_bytes / 4)
		text_add(text,
			 " %s of that is data waiting to be written, so a file "
			 "system may be stalled.",
			 size_word(usage.unwritten_bytes).str);
}

static void describe(const struct step *step, const struct spell *spell,
		     struct text *text)
{
	const struct thrash_figures *figures = &spell->figures;
	const struct word span =
		span_word(figures->span_ms / SECOND_MS * SECOND_MS);

	text_add(text, "step %s is %s on %s: for %s ",
		 event_step_word(&step->source).str,
		 spell->is_throttled ? "throttled" : "thrashing",
		 step->source.node, span.str);
	if (spell->is_throttled) {
		describe_throttling(step, spell->limit_bytes, text);
		return;
	}
	text_add(text,
		 "it has been reading its own memory back in, with %" PRIu64
		 " page faults a second and %" PRIu64
		 " microseconds of work between them",
		 figures->faults_per_second, figures->user_us_per_fault);
	if (figures->stall_percent >= 0)
		text_add(text, ", stalled %d%% of the time",
			 figures->stall_percent);
	if (spell->limit_bytes != NO_LIMIT)
		text_add(text, ", under a limit of %s",
			 size_word(spell->limit_bytes).str);
	text_add(text, ".");
}

static struct json_object *create_event(const struct step *step,
					const struct spell *spell)
{
	struct json_object *event = event_create("thrash", &step->source);
	const struct thrash_figures *figures = &spell->figures;

	if (spell->is_throttled)
		field_set_flag(event, "throttled", true);
	if (figures->stall_percent >= 0)
		field_set_number(event, "stall_percent",
				 (uint64_t)figures->stall_percent);
	if (spell->limit_bytes != NO_LIMIT)
		field_set_number(event, "limit_bytes", spell->limit_bytes);
	field_set_number(event, "duration_ms", (uint64_t)figures->span_ms);
	field_set_number(event, "faults_per_second",
			 figures->faults_per_second);
	field_set_number(event, "user_us_per_fault",
			 figures->user_us_per_fault);
	return event;
}

static void offer_comment(const struct step *step, bool is_ended,
			  const struct spell *spell)
{
	struct text text = { 0 };

	if (spell->is_throttled)
		text_add(&text, "being throttled");
	else
		text_add(&text,
			 "thrashing, with %" PRIu64 " page faults a second",
			 spell->figures.faults_per_second);
	if (spell->limit_bytes != NO_LIMIT)
		text_add(&text, " under a memory limit of %s",
			 size_word(spell->limit_bytes).str);
	job_comment_offer(
		step->comment, is_ended ? COMMENT_THRASH_ENDED : COMMENT_THRASH,
		"%s%s", is_ended ? "ended by ThrashAction for " : "", text.str);
}

/* Apply ThrashAction, and report. The extern step is never ended. */
static void act(struct step *step, const struct spell *spell)
{
	bool wants_end =
		!step->is_extern &&
		step->settings.value[SETTING_THRASH_ACTION] == THRASH_KILL;
	bool ends = wants_end && step_enforces(step);
	struct json_object *event;
	struct text text = { 0 };

	if (ends)
		step_terminate(step);
	event = create_event(step, spell);
	describe(step, spell, &text);
	if (ends)
		step_add_ending(step, &text);
	else if (wants_end)
		text_add(&text, " It would have been ended, but Enforce=no.");
	step_add_advice(step, spell->limit_bytes, &text);
	if (ends)
		step_add_opt_out(step, &text, SETTING_THRASH_ACTION);
	if (ends)
		field_set_text(event, "action", "ended");
	else
		field_set_text(event, "action",
			       wants_end ? "would_end" : "warned");
	report_incident(step->reporter, event, text.str);
	offer_comment(step, ends, spell);
}

void thrash_detector_check(struct thrash_detector *detector, struct step *step)
{
	const uint32_t *value = step->settings.value;
	struct thrash *history = &detector->history;
	struct thrash_sample sample;
	struct spell spell;

	if (detector->told || step->ended ||
	    value[SETTING_THRASH_ACTION] == THRASH_NONE ||
	    clock_now_ms() < history->last.time_ms + THRASH_SAMPLE_MS)
		return;
	if (activity_read_faults(step->cg, &sample) < 0)
		return;
	sample.throttled_at_bytes = memory_throttled_at(
		step->cg,
		thrash_measure(&history->last, &sample).stall_percent);
	if (!thrash_add_sample(history, &sample,
			       value[SETTING_THRASH_WINDOW] * SECOND_MS))
		return;
	detector->told = true;
	spell.figures = thrash_measure(&history->first, &sample);
	spell.is_throttled = sample.throttled_at_bytes != 0;
	if (spell.is_throttled)
		spell.limit_bytes = sample.throttled_at_bytes;
	else
		spell.limit_bytes = memory_step_binding_limit(step->cg);
	act(step, &spell);
}
