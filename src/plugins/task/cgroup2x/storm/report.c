/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for a storm. */
#include "plugins/task/cgroup2x/storm/report.h"

static void add_hold(struct text *text, const struct storm_rule *rule,
		     const char *held)
{
	if (rule->action == STORM_THROTTLE)
		text_add(text,
			 " To keep to that rate, new processes such as %s now "
			 "wait for up to %s. The rest of the step runs on.",
			 held, span_word(rule->window_ms).str);
	else
		text_add(
			text,
			" %s now starts later each time, by up to %s. The rest "
			"of the step runs on.",
			held, span_word(storm_longest_pause_ms(rule)).str);
}

/* Returns the action for the record. */
static const char *add_action(struct text *text, const struct step *step,
			      const struct storm_rule *rule,
			      const struct storm_verdict *verdict,
			      const char *held)
{
	if (!step_enforces(step) && verdict->end) {
		text_add(text, " It would have been ended, but Enforce=no.");
		return "would_end";
	}
	if (!step_enforces(step) && verdict->pause_ms && step_can_hold(step)) {
		text_add(text,
			 " A retry would have been held, but Enforce=no.");
		return "would_pause";
	}
	if (verdict->end) {
		step_add_ending(step, text);
		return "ended";
	}
	if (*held)
		add_hold(text, rule, held);
	if (rule->action == STORM_ESCALATE && step_enforces(step))
		text_add(text, " Past %u in a row the step will be ended.",
			 2 * rule->rounds);
	return *held ? "paused" : "warned";
}

void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_verdict *verdict, const char *held)
{
	struct json_object *event = event_create("storm", &step->source);
	bool is_ended = verdict->end && step_enforces(step);
	struct text text = { 0 };

	text_add(&text,
		 "step %s has had repeated OOM kills on %s: %u in a row within "
		 "%s%s, where %s allowed.",
		 event_step_word(&step->source).str, step->source.node,
		 verdict->rounds, span_word(rule->window_ms).str,
		 storm_heeds_work(rule) ? " with little work between them" : "",
		 count_word(rule->rounds, "is", "are").str);
	field_set_text(event, "action",
		       add_action(&text, step, rule, verdict, held));
	step_add_advice(step, 0, &text);
	if (step_enforces(step) &&
	    (verdict->end || *held || rule->action == STORM_ESCALATE))
		step_add_opt_out(step, &text, SETTING_STORM_ACTION);
	field_set_text(event, "command", held);
	field_set_number(event, "rounds", verdict->rounds);
	field_set_number(event, "window_ms", (uint64_t)rule->window_ms);
	report_incident(step->reporter, event, text.str);
	job_comment_offer(step->comment,
			  is_ended ? COMMENT_STORM_ENDED : COMMENT_STORM,
			  "%s%u OOM kills in a row within %s; %s",
			  is_ended ? "ended by OomStormAction after " : "",
			  verdict->rounds, span_word(rule->window_ms).str,
			  step->last_kill.str);
}

void storm_report_holds(const struct step *step,
			const struct holder_summary *summary)
{
	struct json_object *event = event_create("storm_holds", &step->source);
	struct text text = { 0 };

	text_add(&text, "a storm in step %s held %s, such as %s, for %s in all",
		 event_step_word(&step->source).str,
		 count_word(summary->holds, "process", "processes").str,
		 summary->command, span_word(summary->held_ms).str);
	field_set_text(event, "command", summary->command);
	field_set_number(event, "holds", summary->holds);
	field_set_number(event, "held_ms", (uint64_t)summary->held_ms);
	report_event(step->reporter, REPORT_INFO, event, text.str);
}
