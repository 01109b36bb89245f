/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for a storm. */
#include "plugins/task/cgroup2x/monitor/storm_report.h"

#include "common/cgroup/freezer.h"

static void add_pause(struct text *text, const struct storm_rule *rule,
		      const struct storm_verdict *verdict)
{
	if (rule->action == STORM_THROTTLE)
		text_add(text,
			 " It is paused for %s, and will be again, for up to "
			 "%s, to keep it to that rate.",
			 span_word(verdict->pause_ms).str,
			 span_word(rule->window_ms).str);
	else
		text_add(text,
			 " It is now paused between rounds, for up to %s at a "
			 "time.",
			 span_word(storm_longest_pause_ms(rule)).str);
}

/* Returns the action for the record. */
static const char *add_action(struct text *text, const struct step *step,
			      const struct storm_rule *rule,
			      const struct storm_verdict *verdict)
{
	bool escalates = rule->action == STORM_ESCALATE && step_enforces(step);

	if (!step_enforces(step) && (verdict->end || verdict->pause_ms)) {
		text_add(text, " It would have been %s, but Enforce=no.",
			 verdict->end ? "ended" : "paused");
		return verdict->end ? "would_end" : "would_pause";
	}
	if (verdict->end) {
		step_add_ending(step, text);
		return "ended";
	}
	if (verdict->pause_ms || (escalates && stepcg_can_pause(step->cg)))
		add_pause(text, rule, verdict);
	if (escalates)
		text_add(text, " Past %u rounds it will be ended.",
			 2 * rule->rounds);
	return verdict->pause_ms ? "paused" : "warned";
}

void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_verdict *verdict)
{
	struct json_object *event = event_create("storm", &step->source);
	bool is_ended = verdict->end && step_enforces(step);
	struct text text = { 0 };

	text_add(&text,
		 "step %s has had repeated OOM kills on %s: %u rounds within "
		 "%s%s, where %s allowed.",
		 event_step_word(&step->source).str, step->source.node,
		 verdict->rounds, span_word(rule->window_ms).str,
		 storm_heeds_work(rule) ? " with little work between them" : "",
		 count_word(rule->rounds, "is", "are").str);
	event_set_text(event, "action", add_action(&text, step, rule, verdict));
	step_add_advice(step, &text);
	if (step_enforces(step) && (verdict->end || verdict->pause_ms ||
				    rule->action == STORM_ESCALATE))
		step_add_opt_out(step, &text, SETTING_STORM_ACTION);
	event_set_number(event, "rounds", verdict->rounds);
	event_set_number(event, "window_ms", (uint64_t)rule->window_ms);
	report_incident(step->reporter, event, text.str);
	job_comment_offer(step->comment,
			  is_ended ? COMMENT_STORM_ENDED : COMMENT_STORM,
			  "%s%u rounds of OOM kills within %s; %s",
			  is_ended ? "ended by OomStormAction after " : "",
			  verdict->rounds, span_word(rule->window_ms).str,
			  step->last_kill.str);
}
