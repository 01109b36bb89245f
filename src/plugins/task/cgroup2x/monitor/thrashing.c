/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The thrash detector at work. */
#include "plugins/task/cgroup2x/monitor/thrashing.h"

#include <inttypes.h>

#include "common/cgroup/memory.h"
#include "common/util/clock.h"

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
		event_set_number(event, "stall_percent",
				 (uint64_t)figures->stall_percent);
	}
	if (limit != NO_LIMIT) {
		text_add(text, ", under a limit of %s", size_word(limit).str);
		event_set_number(event, "limit_bytes", limit);
	}
	event_set_number(event, "duration_ms", (uint64_t)figures->span_ms);
	event_set_number(event, "faults_per_second",
			 figures->faults_per_second);
	event_set_number(event, "user_us_per_fault",
			 figures->user_us_per_fault);
}

static void act(struct watch *watch, const struct thrash_figures *figures)
{
	bool to_end =
		!watch->is_extern &&
		watch->settings.value[SETTING_THRASH_ACTION] == THRASH_KILL;
	bool ends = to_end && watch_enforces(watch);
	struct memory_usage usage;
	struct json_object *event;
	struct text text = { 0 };

	memory_read_sizes(watch->cg, &usage);
	if (ends)
		watch_end_step(watch);
	event = event_create("thrash", &watch->source);
	text_add(&text, "step %s is thrashing on %s: ",
		 event_step_word(&watch->source).str, watch->source.node);
	add_figures(&text, event, figures, &usage);
	text_add(&text, ".%s Ask for more with --mem.",
		 ends	? " It has been ended." :
		 to_end ? " It would have been ended, but Enforce=no." :
			  "");
	if (ends)
		watch_add_opt_out(watch, &text, "let it go on",
				  SETTING_THRASH_ACTION, "warn");
	event_set_text(event, "action",
		       ends   ? "ended" :
		       to_end ? "would_end" :
				"warned");
	report_incident(watch->reporter, event, text.str);
}

void thrashing_check(struct thrashing *thrashing, struct watch *watch)
{
	const uint32_t *value = watch->settings.value;
	struct thrash *detector = &thrashing->detector;
	struct thrash_figures figures;
	struct thrash_sample sample;

	if (thrashing->told || watch->ended ||
	    value[SETTING_THRASH_ACTION] == THRASH_NONE ||
	    clock_now_ms() < detector->last.time_ms + THRASH_SAMPLE_MS ||
	    memory_read_activity(watch->cg, &sample) < 0 ||
	    !thrash_add_sample(detector, &sample,
			       value[SETTING_THRASH_WINDOW] * SECOND_MS))
		return;
	thrashing->told = true;
	figures = thrash_measure(&detector->first, &sample);
	act(watch, &figures);
}
