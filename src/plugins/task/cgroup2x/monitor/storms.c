/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work. */
#include "plugins/task/cgroup2x/monitor/storms.h"

#include <fcntl.h>

#include "common/cgroup/notes.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"

#define SUSPENDED_TICK_MS 1000

void storms_open(struct storms *storms, struct watch *watch)
{
	const uint32_t *value = watch->settings.value;

	storms->watch = watch;
	storms->suspend_fd = -EBADF;
	storms->read_ms = clock_now_ms();
	storms->rule = (struct storm_rule){
		.action = watch->is_extern ? STORM_WARN :
					     value[SETTING_STORM_ACTION],
		.rounds = value[SETTING_STORM_ROUNDS],
		.window_ms = value[SETTING_STORM_WINDOW] * SECOND_MS,
	};
}

void storms_close(struct storms *storms)
{
	pidlist_clear(&storms->members);
	release_fd(&storms->suspend_fd);
}

/*
 * A killed step retries nothing. This is asked again for each process, because
 * to go on examining thousands would take the CPU that they need to exit.
 */
static bool is_killed(const struct storms *storms)
{
	return notes_time_ms(storms->watch->cg, NOTE_KILL) != 0;
}

static bool is_doomed(pid_t pid)
{
	struct proc_status status;

	return proc_status_read(pid, &status) < 0 || proc_is_dying(&status);
}

/* Returns how many members have gone or, if closely, are about to. */
static uint64_t drop_members(struct storms *storms, bool closely)
{
	scoped_pidlist struct pidlist present = { 0 };
	struct pidlist *members = &storms->members;
	size_t before = members->count;

	if (!before ||
	    stepcg_processes(storms->watch->cg, REACH_JOB, &present) < 0)
		return 0;
	members->count = 0;
	for (size_t i = 0; i < before; i++) {
		pid_t pid = members->pids[i];

		closely = closely && !is_killed(storms);
		if (pidlist_has(&present, pid) && !(closely && is_doomed(pid)))
			members->pids[members->count++] = pid;
	}
	return before - members->count;
}

static void enrol_members(struct storms *storms, int64_t now_ms)
{
	struct pidlist *members = &storms->members;
	size_t listed;

	members->count = 0;
	stepcg_processes(storms->watch->cg, REACH_JOB, members);
	listed = members->count;
	members->count = 0;
	for (size_t i = 0; i < listed && !is_killed(storms); i++) {
		pid_t pid = members->pids[i];
		struct proc_stat stat;

		if (!is_doomed(pid) && proc_stat_read(pid, &stat) == 0 &&
		    round_admits(stat.born_ms, storms->read_ms, now_ms))
			members->pids[members->count++] = pid;
	}
	storms->tally = (struct round_tally){ 0 };
}

/* Stop the active clock while the step is paused or suspended. */
static void keep_time(struct storms *storms, int64_t now_ms)
{
	scoped_free char *events = NULL;
	bool idle;

	if (storms->suspend_fd >= 0 &&
	    file_reread(storms->suspend_fd, &events) < 0)
		release_fd(&storms->suspend_fd);
	idle = storms->pause.until_ms || stepcg_is_suspended(storms->watch->cg);
	if (storms->idle_since_ms)
		storms->idle_ms += now_ms - storms->idle_since_ms;
	storms->idle_since_ms = idle ? now_ms : 0;
}

static void open_round(struct storms *storms, int64_t now_ms)
{
	struct watch *watch = storms->watch;
	struct storm_verdict *verdict = &storms->verdict;

	*verdict = storm_add_round(&storms->history, &storms->rule, now_ms,
				   now_ms - storms->idle_ms);
	if (verdict->end && watch_enforces(watch)) {
		watch_end_step(watch);
		return;
	}
	if (!stepcg_can_pause(watch->cg))
		verdict->pause_ms = 0;
	/* The round counts. Its message, which tells of a pause, waits. */
	if (verdict->pause_ms &&
	    !pause_is_allowed(&storms->pause, watch, now_ms))
		*verdict = (struct storm_verdict){ 0 };
	if (verdict->pause_ms && watch_enforces(watch) &&
	    pause_begin(&storms->pause, watch->cg, now_ms + verdict->pause_ms) <
		    0)
		verdict->pause_ms = 0;
	enrol_members(storms, now_ms);
	if (storms->history.total == 1)
		storms->suspend_fd = file_open(watch->cg->user_fd,
					       "cgroup.events", O_RDONLY);
	keep_time(storms, now_ms);
}

void storms_before_reading(struct storms *storms)
{
	storms->gone = drop_members(storms, false);
}

void storms_after_reading(struct storms *storms, uint64_t kills, bool own,
			  int64_t now_ms)
{
	if (!storms->rule.rounds || storms->watch->ended) {
		storms_lift_pause(storms);
		release_fd(&storms->suspend_fd);
		storms->idle_since_ms = 0;
		return;
	}
	pause_attend(&storms->pause, storms->watch, now_ms);
	if (storms->history.total)
		keep_time(storms, now_ms);
	if (round_opens(&storms->tally, kills, storms->gone,
			kills ? drop_members(storms, true) : 0) &&
	    own && !is_killed(storms))
		open_round(storms, now_ms);
	storms->read_ms = now_ms;
}

/* Returns the action for the record. */
static const char *add_action(const struct storms *storms, struct text *text)
{
	const struct storm_verdict *verdict = &storms->verdict;
	bool throttle = storms->rule.action == STORM_THROTTLE;

	if (!watch_enforces(storms->watch) &&
	    (verdict->end || verdict->pause_ms)) {
		text_add(text, " It would have been %s, but Enforce=no.",
			 verdict->end ? "ended" : "paused");
		return verdict->end ? "would_end" : "would_pause";
	}
	if (verdict->end) {
		text_add(text, " It has been ended.");
		return "ended";
	}
	if (verdict->pause_ms)
		text_add(
			text, " It is paused for %s%s",
			span_word(verdict->pause_ms).str,
			throttle ?
				", and will be again to keep it to that rate." :
				".");
	if (storms->rule.action == STORM_ESCALATE &&
	    watch_enforces(storms->watch))
		text_add(text, " Past %u rounds it will be ended.",
			 2 * storms->rule.rounds);
	return verdict->pause_ms ? "paused" : "warned";
}

void storms_report(struct storms *storms)
{
	const struct watch *watch = storms->watch;
	const struct storm_verdict *verdict = &storms->verdict;
	bool *told = verdict->end ? &storms->told_end : &storms->told_start;
	struct json_object *event;
	struct text text = { 0 };

	if (!verdict->is_storm || *told)
		return;
	*told = true;
	event = event_create("storm", &watch->source);
	text_add(&text,
		 "step %s keeps starting processes that are killed for lack of "
		 "memory on %s: %u rounds within %s, where %s allowed.",
		 event_step_word(&watch->source).str, watch->source.node,
		 verdict->rounds, span_word(storms->rule.window_ms).str,
		 count_word(storms->rule.rounds, "is", "are").str);
	event_set_text(event, "action", add_action(storms, &text));
	text_add(&text, " Ask for more with --mem, or stop retrying.");
	if (watch_enforces(watch) && (verdict->end || verdict->pause_ms ||
				      storms->rule.action == STORM_ESCALATE))
		watch_add_opt_out(watch, &text, "let it go on",
				  SETTING_STORM_ACTION, "warn");
	event_set_number(event, "rounds", verdict->rounds);
	event_set_number(event, "window_ms", (uint64_t)storms->rule.window_ms);
	report_incident(watch->reporter, event, text.str);
}

int64_t storms_next_look_ms(const struct storms *storms, int64_t now_ms)
{
	/* On v1, nothing announces the resume. */
	if (storms->idle_since_ms && storms->suspend_fd < 0)
		return now_ms + SUSPENDED_TICK_MS;
	return pause_next_look_ms(&storms->pause, now_ms);
}

void storms_lift_pause(struct storms *storms)
{
	pause_lift(&storms->pause, storms->watch->cg);
}
