/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reporting a storm: the message, the event record and the job's comment. */
#include "plugins/task/cgroup2x/storm/report.h"

static void add_count(struct text *text, const struct storm_rule *rule,
		      const struct storm_news *news)
{
	text_add(text, "at least %u within %s.", news->rounds,
		 span_word(rule->window_ms).str);
}

/*
 * This function and the next three each finish the message for one case, and
 * return the record's "action". This one is for Enforce=no.
 */
static const char *add_not_enforced(struct text *text, const struct step *step,
				    const struct storm_rule *rule,
				    const struct storm_news *news)
{
	if (*news->slowed_command)
		text_add(text, "%s fails each time.", news->slowed_command);
	else
		add_count(text, rule, news);
	if (news->end) {
		text_add(text, " It would have been ended, but Enforce=no.");
		return "would_end";
	}
	if (*news->slowed_command ||
	    (rule->action == STORM_THROTTLE && step_can_hold(step))) {
		text_add(text,
			 " A retry would have been held, but Enforce=no.");
		return "would_pause";
	}
	text_add(text, " It is not being slowed.");
	return "warned";
}

static const char *add_ended(struct text *text, const struct step *step,
			     const struct storm_rule *rule,
			     const struct storm_news *news)
{
	add_count(text, rule, news);
	step_add_ending(step, text);
	step_add_opt_out(step, text, SETTING_STORM_ACTION);
	return "ended";
}

static const char *add_slowed(struct text *text, const struct step *step,
			      const struct storm_rule *rule,
			      const struct storm_news *news)
{
	if (rule->action == STORM_THROTTLE)
		text_add(text, "new processes now wait for up to %s.",
			 span_word(rule->window_ms).str);
	else
		text_add(text, "%s fails each time, so retries wait up to %s.",
			 news->slowed_command,
			 span_word(storm_longest_gap_ms(rule)).str);
	if (rule->action == STORM_ESCALATE && !news->is_srun)
		text_add(text, " Past %u the step is ended.", 2 * rule->rounds);
	step_add_opt_out(step, text, SETTING_STORM_ACTION);
	return "paused";
}

static const char *add_not_slowed(struct text *text, const struct step *step,
				  const struct storm_rule *rule,
				  const struct storm_news *news)
{
	add_count(text, rule, news);
	text_add(text, " It is not being slowed.");
	if (rule->action == STORM_ESCALATE)
		text_add(text,
			 " Past %u with little work between them it is ended.",
			 2 * rule->rounds);
	else if (step->is_extern)
		/* A login gets no advice, since no launcher started it. */
		return "warned";
	else if (step->settings.value[SETTING_USER_OVERRIDES])
		/*
		 * Suggest kill. escalate would spare a step that does work
		 * between its kills.
		 */
		text_add(text,
			 " To have such a step ended, export %s=kill before "
			 "you run %s.",
			 setting_variable(SETTING_STORM_ACTION),
			 step->launcher);
	else
		step_add_opt_out(step, text, SETTING_STORM_ACTION);
	return "warned";
}

/*
 * Offer the job's comment. It names no window if anything is slowed, because a
 * retry loop's failures are counted however far apart they are.
 */
static void offer_comment(const struct step *step,
			  const struct storm_rule *rule,
			  const struct storm_news *news)
{
	const bool is_ended = news->end && step_enforces(step);
	struct text window = { 0 };

	if (!*news->slowed_command)
		text_add(&window, " within %s", span_word(rule->window_ms).str);
	job_comment_offer(step->comment,
			  is_ended ? COMMENT_STORM_ENDED : COMMENT_STORM,
			  "%s%u OOM kills in a row%s; %s",
			  is_ended ? "ended by OomStormAction after " : "",
			  news->rounds, window.str,
			  news->is_srun ? "each in a step of its own" :
					  step->last_kill.str);
}

void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_news *news)
{
	struct json_object *event = event_create("storm", &step->source);
	const struct word id = news->is_srun ? event_job_word(&step->source) :
					       event_step_word(&step->source);
	struct text text = { 0 };
	const char *action;

	text_add(&text, "%s %s has had repeated OOM kills on %s: ",
		 news->is_srun ? "job" : "step", id.str, step->source.node);
	if (!step_enforces(step))
		action = add_not_enforced(&text, step, rule, news);
	else if (news->end)
		action = add_ended(&text, step, rule, news);
	else if (*news->slowed_command)
		action = add_slowed(&text, step, rule, news);
	else
		action = add_not_slowed(&text, step, rule, news);
	field_set_text(event, "action", action);
	field_set_text(event, "command", news->slowed_command);
	field_set_number(event, "rounds", news->rounds);
	field_set_number(event, "window_ms", (uint64_t)rule->window_ms);
	report_incident(step->reporter, event, text.str);
	offer_comment(step, rule, news);
}

void storm_report_holds(const struct step *step,
			const struct holder_summary *summary)
{
	struct json_object *event = event_create("storm_holds", &step->source);
	struct text text = { 0 };

	text_add(&text,
		 "a storm in step %s had %s, the last for %s, and they took %s "
		 "in all",
		 event_step_word(&step->source).str,
		 count_word(summary->holds, "hold", "holds").str,
		 summary->command, span_word(summary->held_ms).str);
	field_set_text(event, "command", summary->command);
	field_set_number(event, "holds", summary->holds);
	field_set_number(event, "held_ms", (uint64_t)summary->held_ms);
	report_event(step->reporter, REPORT_INFO, event, text.str);
}
