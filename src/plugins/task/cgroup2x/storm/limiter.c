/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter. limiter.h defines the words that are used here. */
#include "plugins/task/cgroup2x/storm/limiter.h"

#include <fcntl.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "plugins/task/cgroup2x/monitor/activity.h"
#include "plugins/task/cgroup2x/storm/report.h"
#include "plugins/task/cgroup2x/storm/retries.h"
#include "plugins/task/cgroup2x/storm/round.h"
#include "plugins/task/cgroup2x/storm/thresholds.h"
#include "plugins/task/cgroup2x/storm/throttle.h"

/* The state of a watch, from the first few rounds until the kills stop. */
struct storm_watch {
	struct holder *holder; /* NULL where nothing may be held */
	struct retries *retries; /* NULL under throttle */
	struct throttle throttle;
	int64_t kill_ms; /* when the latest kill had been dealt with */
	int64_t busy_ms; /* the time of the latest kill or hold */
	int64_t scan_ms; /* when the next scan is due */
	int64_t rested_ms; /* before this, a wake-up causes no scan */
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
	sruns_open(&limiter->sruns, step, storm_slows_loops(&limiter->rule));
}

void limiter_close(struct limiter *limiter)
{
	sruns_close(&limiter->sruns);
	pidlist_clear(&limiter->members);
	release_fd(&limiter->suspend_fd);
}

static struct retries_summary summarize_loops(const struct limiter *limiter)
{
	const struct storm_watch *watch = limiter->watch;

	return watch && watch->retries ?
		       retries_summarize(watch->retries) :
		       (struct retries_summary){ .due_ms = NEVER_MS };
}

/* Tell the user, once, that something has been slowed. */
static void tell_of_hold(struct limiter *limiter)
{
	const struct retries_summary loops = summarize_loops(limiter);
	const struct holder_summary held =
		holder_summarize(limiter->watch->holder);
	const bool is_throttle = limiter->rule.action == STORM_THROTTLE;
	const struct storm_news news = {
		.rounds = MAX(limiter->verdict.rounds, loops.slowed_failures),
		.slowed_command = is_throttle ? held.command : loops.slowed,
		.is_srun = loops.slowed_is_srun,
	};

	if (!*news.slowed_command || limiter->told_hold || limiter->told_end)
		return;
	limiter->told_hold = limiter->told_start = true;
	storm_report(limiter->step, &limiter->rule, &news);
}

/*
 * Whether something may soon be slowed. If so, the message that a storm "is not
 * being slowed" is put off, since it could be wrong a moment later.
 */
static bool hold_may_be_near(const struct limiter *limiter)
{
	if (!limiter->watch || !step_can_hold(limiter->step))
		return false;
	return limiter->history.all.total < STORM_UNHELD_ROUNDS ||
	       (summarize_loops(limiter).may_slow_soon &&
		limiter->storm_rounds < STORM_PROVING_ROUNDS);
}

/*
 * Report the step's first storm, unless tell_of_hold() has done so. Report once
 * more if a storm ends the step.
 */
static void tell_of_storm(struct limiter *limiter)
{
	const struct storm_verdict *verdict = &limiter->verdict;
	bool *told = verdict->end ? &limiter->told_end : &limiter->told_start;

	if (!verdict->is_storm || *told ||
	    (!verdict->end && hold_may_be_near(limiter)))
		return;
	*told = limiter->told_start = true;
	storm_report(limiter->step, &limiter->rule,
		     &(struct storm_news){ .rounds = verdict->rounds,
					   .slowed_command = "",
					   .end = verdict->end });
}

static void free_watch(struct storm_watch *watch)
{
	retries_destroy(watch->retries);
	holder_destroy(watch->holder);
	free(watch);
}

/*
 * Start a watch, unless one is on. known lists the processes that are there
 * already, and are not to be taken for children. Where nothing may be held,
 * loops are still followed for the sake of the reports and of escalate. Under
 * throttle there is then no watch.
 */
static void start_watch(struct limiter *limiter, const struct pidlist *known)
{
	const struct step *step = limiter->step;
	const bool is_throttle = limiter->rule.action == STORM_THROTTLE;
	const bool may_hold = step_enforces(step) && step_can_hold(step);
	struct storm_watch *watch;
	uint32_t step_id;
	int rc = 0;

	if (limiter->watch || (is_throttle && !may_hold))
		return;
	watch = calloc(1, sizeof(*watch));
	if (!watch)
		rc = -ENOMEM;
	if (rc == 0 && may_hold)
		rc = holder_create(&watch->holder, step, is_throttle);
	if (rc == 0 && !is_throttle)
		rc = retries_create(&watch->retries, step, &limiter->rule,
				    watch->holder, known);
	if (rc == 0) {
		/* Skip the steps that began before the watch. */
		while (sruns_next_begun(&limiter->sruns, step, &step_id))
			continue;
		limiter->watch = watch;
		return;
	}
	if (!limiter->told_start)
		report_log(step->reporter, REPORT_INFO,
			   "cannot hold a storm's retries: %s",
			   error_word(rc).str);
	if (watch)
		free_watch(watch);
}

void limiter_finish(struct limiter *limiter)
{
	struct holder_summary summary = { 0 };

	if (limiter->watch) {
		tell_of_hold(limiter);
		summary = holder_summarize(limiter->watch->holder);
		free_watch(limiter->watch);
		limiter->watch = NULL;
	}
	tell_of_storm(limiter);
	if (summary.holds)
		storm_report_holds(limiter->step, &summary);
}

/*
 * Add up the time in which the step is suspended or delayed by a hold. That
 * time does not count towards OomStormWindow, or slowing a storm would make it
 * seem to be over.
 */
static void update_idle_time(struct limiter *limiter, bool is_holding,
			     int64_t now_ms)
{
	if (limiter->idle_since_ms)
		limiter->idle_ms += now_ms - limiter->idle_since_ms;
	limiter->idle_since_ms =
		is_holding || limiter->is_suspended ? now_ms : 0;
}

/* Find out whether the step is suspended, and arm suspend_fd again. */
static void follow_suspension(struct limiter *limiter, int64_t now_ms)
{
	const struct storm_watch *watch = limiter->watch;
	scoped_free char *events = NULL;

	if (limiter->suspend_fd >= 0 &&
	    file_reread(limiter->suspend_fd, &events) < 0)
		release_fd(&limiter->suspend_fd);
	limiter->is_suspended = stepcg_is_suspended(limiter->step->cg);
	update_idle_time(limiter,
			 watch && holder_summarize(watch->holder).is_holding,
			 now_ms);
}

/*
 * Count a new round, and act on the verdict. Unless that ends the step, enrol
 * the round's members, and start the watch if it is time.
 */
static void open_round(struct limiter *limiter, int64_t now_ms)
{
	const struct storm_rule *rule = &limiter->rule;
	struct step *step = limiter->step;
	struct storm_sample sample = {
		.real_ms = now_ms,
		.active_ms = now_ms - limiter->idle_ms,
		.cpu = limiter->history.cpu,
		.loop_failures = summarize_loops(limiter).most_failures,
	};
	struct storm_verdict verdict;

	if (rule->action == STORM_ESCALATE)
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
	if (limiter->history.all.total == 1)
		limiter->suspend_fd =
			file_open(step->cg->user_fd, "cgroup.events", O_RDONLY);
	if (storm_needs_watch(rule, verdict.rounds))
		start_watch(limiter, &limiter->members);
	if (limiter->watch)
		limiter->watch->throttle.until_ms = now_ms + verdict.pause_ms;
}

/* After a kill a retry is likely, so the scans start again at their fastest. */
static void hurry_scans(struct storm_watch *watch)
{
	watch->kill_ms = watch->busy_ms = clock_now_ms();
	watch->scan_ms = 0;
}

/* Tell children.c of the victims. Pid 0 stands for all that have no name. */
static void add_victims(struct storm_watch *watch,
			const struct kill_reading *reading)
{
	if (!watch->retries)
		return;
	for (size_t i = 0; i < reading->victim_count; i++)
		children_add_victim(retries_children(watch->retries),
				    reading->victims[i].pid,
				    reading->victims[i].name);
	if (reading->victim_count < reading->kills)
		children_add_victim(retries_children(watch->retries), 0, "");
}

void limiter_list_known(const struct limiter *limiter, struct pidlist *known)
{
	const struct storm_watch *watch = limiter->watch;

	for (size_t i = 0; i < limiter->members.count; i++)
		pidlist_add(known, limiter->members.pids[i]);
	if (watch && watch->retries) {
		const struct children *seen = retries_children(watch->retries);

		for (size_t i = 0; i < seen->count; i++)
			pidlist_add(known, seen->all[i].pid);
	}
	pidlist_sort(known, 0);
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

	/*
	 * Tell the batch step of the first kill. It needs that news even if the
	 * kill has ended this step.
	 */
	if (kills && reading->are_own && !limiter->has_announced_kill &&
	    storm_slows_loops(&limiter->rule)) {
		limiter->has_announced_kill = true;
		sruns_announce_kill(limiter->step);
	}
	if (limiter->rule.rounds && !limiter->step->ended) {
		/* A step that has been sent SIGKILL has no more rounds. */
		const bool has_own_kills = kills && reading->are_own &&
					   !notes_read_kill(cg).first_ms;
		uint64_t gone_after = 0;
		bool is_new_round;

		if (limiter->history.all.total)
			follow_suspension(limiter, now_ms);
		if (kills)
			gone_after = members_drop(&limiter->members, cg, true);
		/* Every reading must update limiter->count. */
		is_new_round = round_add_reading(&limiter->count, kills,
						 limiter->gone, gone_after);
		if (is_new_round && has_own_kills)
			open_round(limiter, now_ms);
		if (has_own_kills && limiter->watch) {
			add_victims(limiter->watch, reading);
			hurry_scans(limiter->watch);
		}
		limiter->read_ms = now_ms;
	}
	if (limiter->step->ended) {
		release_fd(&limiter->suspend_fd);
		limiter->is_suspended = false;
	}
	/* With no watch there are no scans, so any report is made here. */
	if (!limiter->watch || limiter->step->ended)
		limiter_finish(limiter);
}

int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms)
{
	/* On v1 nothing announces the resume, so the monitor has to poll. */
	return limiter->is_suspended && limiter->suspend_fd < 0 ?
		       now_ms + SUSPENDED_POLL_MS :
		       NEVER_MS;
}

/*
 * Take the news of kills in the steps that this step's sruns have started.
 * Those kills are no rounds of this step, so they never end it. They only show
 * which of its attempts have failed. Two of them within OomStormWindow start
 * the watch.
 */
static void take_srun_kills(struct limiter *limiter, int64_t now_ms)
{
	const struct step *step = limiter->step;
	uint32_t step_id;

	while (sruns_next_announced(&limiter->sruns, &step_id)) {
		scoped_pidlist struct pidlist known = { 0 };
		const bool is_repeat = limiter->srun_kill_ms &&
				       now_ms < limiter->srun_kill_ms +
							limiter->rule.window_ms;

		if (is_repeat && !limiter->watch && !step->ended &&
		    stepcg_processes(step->cg, REACH_JOB, &known) == 0)
			start_watch(limiter, &known);
		limiter->srun_kill_ms = now_ms;
		if (!limiter->watch)
			continue;
		/* Under throttle no step listens, so retries is not NULL. */
		children_add_killed_step(
			retries_children(limiter->watch->retries), step_id,
			now_ms);
		hurry_scans(limiter->watch);
	}
}

/*
 * One scan for retry loops. A child must not be judged before the kill that
 * ended it is known, or it would pass for a success.
 *
 * The kernel counts a kill before its victim dies, and a step announces its
 * kill before its srun exits. So both are read after the list of processes. If
 * the counter shows a kill that the monitor has yet to deal with, only the
 * children that had gone before its last reading are judged.
 */
static void scan_loops(struct limiter *limiter, uint64_t kills, int64_t now_ms)
{
	struct retries *retries = limiter->watch->retries;
	uint64_t kills_now = 0;
	uint32_t step_id;

	retries_look(retries, now_ms);
	while (limiter->srun_kill_ms &&
	       sruns_next_begun(&limiter->sruns, limiter->step, &step_id))
		children_add_step(retries_children(retries), step_id);
	take_srun_kills(limiter, now_ms);
	if (memory_count_kills(limiter->step->cg, &kills_now) == 0 &&
	    kills_now <= kills)
		retries_act(retries, NEVER_MS);
	else
		retries_act(retries, limiter->read_ms);
}

/* Set the time of the next scan. cost_us is the CPU time that this one took. */
static void plan_next_scan(struct limiter *limiter, int64_t cost_us)
{
	struct storm_watch *watch = limiter->watch;
	const struct retries_summary loops = summarize_loops(limiter);
	const bool is_holding = holder_summarize(watch->holder).is_holding;
	const int64_t now_ms = clock_now_ms();
	const int64_t changed_ms = MAX(watch->kill_ms, loops.changed_ms);
	const bool is_waiting = loops.all_are_waiting || limiter->is_suspended;
	int64_t interval_ms;

	update_idle_time(limiter, is_holding, now_ms);
	if (is_holding || now_ms < watch->throttle.until_ms)
		watch->busy_ms = now_ms;
	watch->rested_ms = now_ms + RETRY_SCAN_REST * cost_us / 1000;
	interval_ms = storm_scan_interval_ms(now_ms - changed_ms, is_waiting,
					     cost_us);
	watch->scan_ms = MAX(now_ms + interval_ms, watch->rested_ms);
	if (loops.due_ms > now_ms)
		watch->scan_ms = MIN(watch->scan_ms, loops.due_ms);
}

void limiter_scan(struct limiter *limiter, uint64_t kills, bool may_allocate)
{
	struct storm_watch *watch = limiter->watch;
	const int64_t began_us = clock_cpu_us();
	const int64_t now_ms = clock_now_ms();
	const bool may_look = may_allocate && !limiter->is_suspended;

	if (watch && watch->retries)
		retries_take_exits(watch->retries, now_ms);
	/* If a wake-up comes during the rest, scan when the rest is over. */
	if (!watch || now_ms < MIN(watch->rested_ms, watch->scan_ms)) {
		if (watch)
			watch->scan_ms = MIN(watch->rested_ms, watch->scan_ms);
		take_srun_kills(limiter, now_ms);
		return;
	}
	if (!watch->retries && may_look)
		throttle_scan(&watch->throttle, limiter->step, watch->holder,
			      &limiter->members);
	else if (may_look)
		scan_loops(limiter, kills, now_ms);
	else if (watch->retries)
		retries_renew(watch->retries, now_ms);
	take_srun_kills(limiter, now_ms);
	plan_next_scan(limiter, clock_cpu_us() - began_us);
	tell_of_hold(limiter);
	tell_of_storm(limiter);
	/*
	 * End the watch once nothing has happened for as long as the longest
	 * gap. A loop that pauses for so long needs no slowing.
	 */
	if (now_ms > watch->busy_ms + STORM_GAP_CAP_MS)
		limiter_finish(limiter);
}

int limiter_exit_fd(const struct limiter *limiter)
{
	const struct storm_watch *watch = limiter->watch;

	return watch && watch->retries ? retries_exit_fd(watch->retries) :
					 -EBADF;
}

int64_t limiter_next_scan_ms(const struct limiter *limiter)
{
	return limiter->watch ? limiter->watch->scan_ms : NEVER_MS;
}
