/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work. */
#include "plugins/task/cgroup2x/monitor/limiter.h"

#include <fcntl.h>

#include "common/cgroup/activity.h"
#include "common/cgroup/freezer.h"
#include "common/cgroup/notes.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/monitor/members.h"
#include "plugins/task/cgroup2x/monitor/storm_report.h"
#include "common/thresholds.h"

void limiter_open(struct limiter *limiter, struct step *step)
{
	const uint32_t *value = step->settings.value;

	limiter->step = step;
	limiter->suspend_fd = -EBADF;
	limiter->read_ms = clock_now_ms();
	limiter->rule = (struct storm_rule){
		.action = step->is_extern ? STORM_WARN :
					    value[SETTING_STORM_ACTION],
		.rounds = value[SETTING_STORM_ROUNDS],
		.window_ms = value[SETTING_STORM_WINDOW] * SECOND_MS,
		.has_terminal = step->has_terminal,
	};
}

void limiter_close(struct limiter *limiter)
{
	pidlist_clear(&limiter->members);
	release_fd(&limiter->suspend_fd);
}

/* Stop the active clock while the step is paused or suspended. */
static void keep_time(struct limiter *limiter, int64_t now_ms)
{
	scoped_free char *events = NULL;
	bool idle;

	if (limiter->suspend_fd >= 0 &&
	    file_reread(limiter->suspend_fd, &events) < 0)
		release_fd(&limiter->suspend_fd);
	idle = limiter->pause.until_ms ||
	       stepcg_is_suspended(limiter->step->cg);
	if (limiter->idle_since_ms)
		limiter->idle_ms += now_ms - limiter->idle_since_ms;
	limiter->idle_since_ms = idle ? now_ms : 0;
}

static void pause_for_verdict(struct limiter *limiter, int64_t now_ms)
{
	const struct step *step = limiter->step;
	struct storm_verdict *verdict = &limiter->verdict;
	bool backs_off = limiter->rule.action == STORM_BACKOFF;
	int rc;

	if (!stepcg_can_pause(step->cg)) {
		verdict->pause_ms = 0;
		return;
	}
	/* The round counts. Its message, which tells of a pause, waits. */
	if (verdict->pause_ms ?
		    !pause_is_allowed(&limiter->pause, step, now_ms) :
		    backs_off)
		*verdict = (struct storm_verdict){ 0 };
	if (!verdict->pause_ms || !step_enforces(step) ||
	    (backs_off && limiter_is_pausing(limiter)))
		return;
	rc = pause_begin(&limiter->pause, step->cg, now_ms + verdict->pause_ms);
	if (rc < 0 && !limiter->told_start)
		report_log(step->reporter, REPORT_INFO,
			   "cannot pause the step: %s", error_word(rc).str);
	if (rc < 0)
		verdict->pause_ms = 0;
}

/* What can block comes before the freeze, and is left out during one. */
static void open_round(struct limiter *limiter, int64_t now_ms)
{
	struct step *step = limiter->step;
	bool frozen = limiter_is_pausing(limiter);
	struct storm_sample sample = { .real_ms = now_ms,
				       .active_ms = now_ms - limiter->idle_ms,
				       .cpu = limiter->history.last.cpu };

	if (!frozen && storm_heeds_work(&limiter->rule))
		activity_read_cpu(step->cg, &sample.cpu);
	limiter->verdict =
		storm_add_round(&limiter->history, &limiter->rule, &sample);
	if (limiter->verdict.end && step_enforces(step)) {
		limiter_lift_pause(limiter);
		step_terminate(step);
		return;
	}
	members_enrol(&limiter->members, step->cg, frozen, limiter->read_ms,
		      now_ms);
	limiter->count = (struct round_count){ 0 };
	pause_for_verdict(limiter, now_ms);
	if (limiter->history.total == 1 && limiter->suspend_fd < 0)
		limiter->suspend_fd =
			file_open(step->cg->user_fd, "cgroup.events", O_RDONLY);
	keep_time(limiter, now_ms);
}

void limiter_before_reading(struct limiter *limiter)
{
	limiter->gone =
		members_drop(&limiter->members, limiter->step->cg, false);
}

void limiter_after_reading(struct limiter *limiter, uint64_t kills, bool own,
			   int64_t now_ms)
{
	const struct stepcg *cg = limiter->step->cg;

	if (!limiter->rule.rounds || limiter->step->ended) {
		limiter_lift_pause(limiter);
		release_fd(&limiter->suspend_fd);
		limiter->idle_since_ms = 0;
		return;
	}
	pause_attend(&limiter->pause, limiter->step, now_ms);
	if (limiter->history.total)
		keep_time(limiter, now_ms);
	if (round_add_reading(
		    &limiter->count, kills, limiter->gone,
		    kills ? members_drop(&limiter->members, cg, true) : 0) &&
	    own && !notes_time_ms(cg, NOTE_KILL))
		open_round(limiter, now_ms);
	limiter->read_ms = now_ms;
}

void limiter_report(struct limiter *limiter)
{
	const struct storm_verdict *verdict = &limiter->verdict;
	bool *told = verdict->end ? &limiter->told_end : &limiter->told_start;

	if (!verdict->is_storm || *told)
		return;
	*told = true;
	storm_report(limiter->step, &limiter->rule, verdict);
}

int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms)
{
	/* On v1, nothing announces the resume. */
	if (!limiter_is_pausing(limiter) && limiter->idle_since_ms &&
	    limiter->suspend_fd < 0)
		return now_ms + SUSPENDED_POLL_MS;
	return pause_next_look_ms(&limiter->pause, now_ms);
}

bool limiter_is_pausing(const struct limiter *limiter)
{
	return limiter->pause.until_ms != 0;
}

void limiter_lift_pause(struct limiter *limiter)
{
	pause_lift(&limiter->pause, limiter->step->cg);
}
