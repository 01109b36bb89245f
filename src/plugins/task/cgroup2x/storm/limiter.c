/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work. */
#include "plugins/task/cgroup2x/storm/limiter.h"

#include <fcntl.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/notes.h"
#include "common/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/monitor/activity.h"
#include "plugins/task/cgroup2x/storm/report.h"
#include "plugins/task/cgroup2x/storm/round.h"

/* From the last round that is allowed, until the kills have stopped. */
struct storm_watch {
	struct holder *holder;
	int64_t throttled_until_ms;
	int64_t kill_ms; /* the latest */
	int64_t busy_ms; /* the latest kill or hold */
	int64_t scan_ms; /* the next */
};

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

/* While a hold may be near, the message waits, so that it can name the command.
 */
static void tell(struct limiter *limiter, const char *held)
{
	const struct storm_verdict *verdict = &limiter->verdict;
	bool *told = *held ? &limiter->told_hold : &limiter->told_start;

	if (verdict->end)
		told = &limiter->told_end;
	if (!verdict->is_storm || *told ||
	    (limiter->watch && !*held && !verdict->end &&
	     limiter->storm_rounds < STORM_UNHELD_ROUNDS))
		return;
	*told = limiter->told_start = true;
	storm_report(limiter->step, &limiter->rule, verdict, held);
}

static void start_watch(struct limiter *limiter)
{
	struct storm_watch *watch = calloc(1, sizeof(*watch));
	int rc = watch ? holder_create(&watch->holder, limiter->step,
				       limiter->rule.action == STORM_THROTTLE) :
			 -ENOMEM;

	if (rc < 0) {
		if (!limiter->told_start)
			report_log(limiter->step->reporter, REPORT_INFO,
				   "cannot hold a storm's retries: %s",
				   error_word(rc).str);
		free(watch);
		return;
	}
	limiter->watch = watch;
}

void limiter_finish(struct limiter *limiter)
{
	struct storm_watch *watch = limiter->watch;
	struct holder_summary summary = { 0 };

	if (watch) {
		summary = holder_summarize(watch->holder);
		holder_destroy(watch->holder);
		free(watch);
		limiter->watch = NULL;
	}
	tell(limiter, summary.command);
	if (summary.holds)
		storm_report_holds(limiter->step, &summary);
}

/* Stop the active clock while the step is suspended, or a retry is held. */
static void keep_time(struct limiter *limiter, bool is_holding, int64_t now_ms)
{
	if (limiter->idle_since_ms)
		limiter->idle_ms += now_ms - limiter->idle_since_ms;
	limiter->idle_since_ms =
		is_holding || limiter->is_suspended ? now_ms : 0;
}

static void follow_suspension(struct limiter *limiter, int64_t now_ms)
{
	const struct storm_watch *watch = limiter->watch;
	scoped_free char *events = NULL;

	if (limiter->suspend_fd >= 0 &&
	    file_reread(limiter->suspend_fd, &events) < 0)
		release_fd(&limiter->suspend_fd);
	limiter->is_suspended = stepcg_is_suspended(limiter->step->cg);
	keep_time(limiter, watch && holder_summarize(watch->holder).is_holding,
		  now_ms);
}

static void open_round(struct limiter *limiter, int64_t now_ms)
{
	const struct storm_rule *rule = &limiter->rule;
	struct step *step = limiter->step;
	struct storm_sample sample = { .real_ms = now_ms,
				       .active_ms = now_ms - limiter->idle_ms,
				       .cpu = limiter->history.last.cpu };
	struct storm_verdict verdict;

	if (storm_heeds_work(rule))
		activity_read_cpu(step->cg, &sample.cpu);
	verdict = storm_add_round(&limiter->history, rule, &sample);
	if (verdict.is_storm) {
		limiter->verdict = verdict;
		limiter->storm_rounds++;
	}
	if (verdict.end && step_enforces(step)) {
		step_terminate(step);
		return;
	}
	members_enrol(&limiter->members, step->cg, limiter->read_ms, now_ms);
	limiter->count = (struct round_count){ 0 };
	if (limiter->history.total == 1 && limiter->suspend_fd < 0)
		limiter->suspend_fd =
			file_open(step->cg->user_fd, "cgroup.events", O_RDONLY);
	if (!limiter->watch && rule->action == STORM_THROTTLE &&
	    verdict.pause_ms && step_enforces(step) && step_can_hold(step))
		start_watch(limiter);
	if (limiter->watch)
		limiter->watch->throttled_until_ms = now_ms + verdict.pause_ms;
}

void limiter_before_reading(struct limiter *limiter)
{
	limiter->gone =
		members_drop(&limiter->members, limiter->step->cg, false);
}

void limiter_after_reading(struct limiter *limiter,
			   const struct kill_reading *reading, int64_t now_ms)
{
	const struct stepcg *cg = limiter->step->cg;
	const uint64_t kills = reading->kills;

	if (limiter->rule.rounds && !limiter->step->ended) {
		bool counts = kills && reading->are_own &&
			      !notes_time_ms(cg, NOTE_KILL);

		if (limiter->history.total)
			follow_suspension(limiter, now_ms);
		if (round_add_reading(
			    &limiter->count, kills, limiter->gone,
			    kills ? members_drop(&limiter->members, cg, true) :
				    0) &&
		    counts)
			open_round(limiter, now_ms);
		if (counts && limiter->watch) {
			limiter->watch->kill_ms = limiter->watch->busy_ms =
				now_ms;
			limiter->watch->scan_ms = 0;
		}
		limiter->read_ms = now_ms;
	}
	if (limiter->step->ended) {
		release_fd(&limiter->suspend_fd);
		limiter->is_suspended = false;
	}
	if (!limiter->watch || limiter->step->ended)
		limiter_finish(limiter);
}

int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms)
{
	/* On v1, nothing announces the resume. */
	return limiter->is_suspended && limiter->suspend_fd < 0 ?
		       now_ms + SUSPENDED_POLL_MS :
		       NEVER_MS;
}

static void hold_new_processes(struct limiter *limiter, int64_t now_ms)
{
	struct storm_watch *watch = limiter->watch;
	scoped_pidlist struct pidlist list = { 0 };

	if (stepcg_processes(limiter->step->cg, REACH_JOB, &list) < 0)
		return;
	pidlist_subtract(&list, &limiter->members);
	for (size_t i = 0; now_ms < watch->throttled_until_ms && i < list.count;
	     i++)
		holder_add(watch->holder, list.pids[i],
			   watch->throttled_until_ms);
}

void limiter_scan(struct limiter *limiter, bool may_allocate)
{
	struct storm_watch *watch = limiter->watch;
	int64_t began_us = clock_cpu_us();
	int64_t now_ms = clock_now_ms();
	struct holder_summary summary;

	if (may_allocate && !limiter->is_suspended)
		hold_new_processes(limiter, now_ms);
	summary = holder_summarize(watch->holder);
	now_ms = clock_now_ms();
	keep_time(limiter, summary.is_holding, now_ms);
	if (summary.is_holding || now_ms < watch->throttled_until_ms)
		watch->busy_ms = now_ms;
	watch->scan_ms =
		now_ms + storm_scan_interval_ms(
				 now_ms - watch->kill_ms, RETRY_SCAN_MS,
				 summary.is_holding || limiter->is_suspended,
				 clock_cpu_us() - began_us);
	/* A retry that comes any later has waited for longer than we would. */
	if (now_ms > watch->busy_ms + STORM_GAP_CAP_MS)
		limiter_finish(limiter);
	else
		tell(limiter, summary.command);
}

int64_t limiter_next_scan_ms(const struct limiter *limiter)
{
	return limiter->watch ? limiter->watch->scan_ms : NEVER_MS;
}
