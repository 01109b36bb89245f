/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of this node at one moment. Listing them must not block on a stuck
 * process, so it reads no stacks and asks no name service. Only
 * snapshot_add_evidence() reads what may block, and it has a time limit.
 */
#include "cli/node/snapshot.h"

#include <string.h>

#include "cli/print/output.h"
#include "cli/thresholds.h"
#include "cli/util/must.h"
#include "common/cgroup/freezer.h"
#include "common/cgroup/kill.h"
#include "common/cgroup/stepd.h"
#include "common/cgroup/stuck.h"
#include "common/cgroup/thresholds.h"
#include "common/util/clock.h"
#include "common/util/file.h"

const char *step_state_name(enum step_state state)
{
	static const char *const names[STATE_COUNT] = {
		"running", "suspended", "paused", "ending", "stuck", "left_over"
	};

	return names[state];
}

bool step_is_troubled(const struct step_view *step)
{
	return step->state == STATE_STUCK || step->state == STATE_LEFT_OVER;
}

/*
 * Returns hundredths of a percent, or -1. The file's first line looks like
 * "some avg10=1.25 ...".
 */
static int read_pressure(const struct stepcg *cg)
{
	scoped_free char *content = NULL;
	uint64_t whole = 0;
	uint64_t part = 0;
	const char *at;

	if (file_read(cg->memory_fd, "memory.pressure", &content) < 0)
		return -1;
	at = text_number(text_after(content, "some avg10="), 10, &whole);
	at = text_number(text_after(at, "."), 10, &part);
	return at ? (int)MIN(100 * whole + part, 10000) : -1;
}

/*
 * Whether the kernel is throttling the step. A throttled thread runs between
 * its sleeps, so one look can miss it. A step that is above its limit therefore
 * gets several looks, with pauses between them.
 */
static bool look_for_throttling(const struct stepcg *cg,
				const struct step_view *step)
{
	const bool is_above_limit = step->memory.step_bytes > step->limit_bytes;

	for (int looks = 1;; looks++) {
		if (memory_throttled_at(cg, step->pressure / 100))
			return true;
		if (!is_above_limit || looks >= THROTTLE_LOOKS)
			return false;
		clock_sleep_ms(THROTTLE_LOOK_MS);
	}
}

static void read_memory(const struct stepcg *cg, struct step_view *step)
{
	step->pressure = read_pressure(cg);
	memory_read_usage(cg, &step->memory);
	step->limit_bytes = memory_step_binding_limit(cg);
	step->is_throttled = look_for_throttling(cg, step);
	step->has_memory = memory_is_accounted(cg);
	if (step->has_memory)
		memory_count_kills(cg, &step->kills);
}

/* Returns the timeouts that the step was launched with, or zeros. */
static struct step_timeouts read_owner(const struct stepcg *cg,
				       struct step_view *step)
{
	scoped_pidlist struct pidlist processes = { 0 };
	struct proc_status status;
	struct event_source names = { 0 };
	struct step_owner owner;

	step->has_notes = notes_read_owner(cg, &owner) == 0;
	if (step->has_notes) {
		step->name.job_id = owner.job_id;
		step->source.uid = owner.uid;
		notes_read_names(cg, &names);
		step->source.labels = names.labels;
		scrub(step->source.user, sizeof(step->source.user), names.user,
		      strlen(names.user));
	}
	/*
	 * Some labels, such as an array's ids, are only in another step's
	 * notes.
	 */
	notes_add_job_labels(cg, &step->source.labels);
	step->source.job_id = step->name.job_id;
	text_copy(step->source.step, sizeof(step->source.step),
		  step->name.step);
	step->stepd = stepd_find(cg, step->has_notes ? &owner : NULL).pid;
	stepcg_processes(cg, step->stepd ? REACH_JOB : REACH_HELPERS_TOO,
			 &processes);
	pidlist_sort(&processes, step->stepd);
	step->processes = processes.count;
	if (!step->has_notes && processes.count &&
	    proc_status_read(processes.pids[0], &status) == 0)
		step->source.uid = status.uid;
	return owner.timeouts;
}

/*
 * If slurmstepd has a blocked thread, list it as a survivor. settle() takes
 * that thread for stuck if it has not run by the second look.
 */
static void add_blocked_stepd(struct step_view *step)
{
	blocked_thread_look(&step->stepd_thread, step->stepd, 0);
	if (step->stepd_thread.tid)
		pidlist_add(&step->survivors, step->stepd_thread.tid);
}

/* The step's history, as a janitor that had just started would know it. */
static struct step_history read_history(const struct stepcg *cg,
					const struct step_view *step,
					const struct step_timeouts *timeouts)
{
	struct step_history history = {
		.timeouts = *timeouts,
		.job_over_ms = notes_mark_ms(cg, MARK_JOB_OVER),
		.stepd_gone_ms = step->stepd ? 0 : clock_now_ms(),
		.janitor_kills = notes_read_kill(cg).janitor_ms != 0,
	};

	history_read_notes(&history, cg);
	return history;
}

/* Find what is stuck by the janitor's rule, and for how long it has been. */
static void find_stuck(const struct stepcg *cg, struct step_view *step,
		       const struct step_history *history)
{
	const int64_t earlier_ms = notes_read_earlier_run(cg).killed_ms;
	int64_t since_ms = stuck_since_ms(history);

	step->killed_ms =
		history->killed_ms ? history->killed_ms : history->waiting_ms;
	/*
	 * The stock plugin does not note its SIGKILL. In its steps,
	 * stuck_list() still finds the threads that have the signal pending.
	 */
	if (since_ms || !step->has_notes)
		stuck_list(cg, history, &step->survivors);
	if (earlier_ms && !step->survivors.count)
		survivors_list(cg, SURVIVORS_EARLIER_RUN, &step->survivors);
	if (earlier_ms && step->survivors.count)
		step->killed_ms = since_ms = earlier_ms;
	if (since_ms && step->survivors.count)
		step->stuck_ms = MAX(clock_now_ms() - since_ms, 0);
}

static void read_state(const struct stepcg *cg, struct step_view *step,
		       const struct step_timeouts *timeouts)
{
	const struct step_history history = read_history(cg, step, timeouts);
	const struct hold_note hold = notes_read_hold(cg);

	find_stuck(cg, step, &history);
	/*
	 * For a step that may be left over, the evidence covers all of its
	 * threads.
	 */
	if (!step->stepd && step->stuck_ms < SLOW_EXIT_MS) {
		pidlist_clear(&step->survivors);
		survivors_list(cg, SURVIVORS_ALL, &step->survivors);
	}
	if (step->stepd && !step->survivors.count && step->killed_ms)
		add_blocked_stepd(step);

	if (step->stuck_ms >= SLOW_EXIT_MS)
		step->state = STATE_STUCK;
	else if (step->killed_ms || !step->stepd)
		step->state = STATE_ENDING;
	else if (stepcg_is_suspended(cg))
		step->state = STATE_SUSPENDED;
	else if (hold.since_ms)
		step->state = STATE_PAUSED;
	step->held_ms = hold.past_ms;
	if (hold.since_ms && step->stepd)
		step->held_ms += clock_now_ms() - hold.since_ms;
}

struct listing {
	struct snapshot *snapshot;
	const struct layout *layout;
};

static int add_step(const char *path, enum scan_level level, void *data)
{
	const struct listing *listing = data;
	struct snapshot *snapshot = listing->snapshot;
	scoped_stepcg struct stepcg *cg = NULL;
	struct step_view step = { .source.uid = NO_UID };
	struct step_timeouts timeouts;
	int rc;

	if (level != SCAN_STEP)
		return 0;
	rc = stepcg_open(&cg, listing->layout, path);
	if (rc < 0)
		return rc;
	memory_choose_counters(cg);
	step.path = must(strdup(path));
	scan_name_step(cg, &step.name);
	timeouts = read_owner(cg, &step);
	read_memory(cg, &step);
	read_state(cg, &step, &timeouts);
	snapshot->steps =
		must_grow(snapshot->steps, snapshot->count, sizeof(step));
	snapshot->steps[snapshot->count++] = step;
	return 0;
}

static int by_name(const void *left, const void *right)
{
	const struct step_view *a = left;
	const struct step_view *b = right;

	if (a->name.job_id != b->name.job_id)
		return a->name.job_id < b->name.job_id ? -1 : 1;
	return strverscmp(a->path, b->path);
}

static int list_steps(struct snapshot *snapshot, const struct layout *layout,
		      const char *name)
{
	int rc;

	*snapshot = (struct snapshot){ .layout = *layout };
	rc = scan_all(&(struct scan){
		.layout = layout,
		.node = name,
		.visit = add_step,
		.data = &(struct listing){ snapshot, layout } });
	if (snapshot->count)
		qsort(snapshot->steps, snapshot->count,
		      sizeof(*snapshot->steps), by_name);
	return rc;
}

/*
 * Whether it takes a second look to judge the step. A healthy step that is just
 * starting or ending can have no slurmstepd, or a blocked one, for a moment.
 * And for a step of the stock plugin, no note tells how old a SIGKILL is.
 */
static bool is_doubtful(const struct step_view *step)
{
	const bool has_blocked_stepd = step->stepd_thread.tid != 0;
	const bool has_undated_kill = !step->killed_ms && step->survivors.count;

	if (step->state == STATE_STUCK)
		return false;
	return !step->stepd || has_blocked_stepd || has_undated_kill;
}

/*
 * A step that was doubtful in the same way at both looks is stuck or left over.
 */
static void settle(struct step_view *step, const struct snapshot *earlier)
{
	const struct step_view *before = bsearch(
		step, earlier->steps, earlier->count, sizeof(*step), by_name);

	if (!before || !is_doubtful(before) || !is_doubtful(step))
		return;
	/* A thread of slurmstepd that has run in between is not stuck. */
	if (before->stepd_thread.switches != step->stepd_thread.switches)
		return;
	if (!step->stepd) {
		step->state = before->stepd ? STATE_ENDING : STATE_LEFT_OVER;
		return;
	}
	for (size_t i = 0; i < step->survivors.count; i++) {
		if (pidlist_has(&before->survivors, step->survivors.pids[i])) {
			step->state = STATE_STUCK;
			step->stuck_ms =
				step->killed_ms ?
					clock_now_ms() - step->killed_ms :
					SETTLE_MS;
		}
	}
}

int snapshot_take(struct snapshot *snapshot, const struct node *node,
		  const char *name)
{
	const struct layout layout = node_layout(node);
	bool needs_second_look = false;
	int rc = list_steps(snapshot, &layout, name);

	for (size_t i = 0; i < snapshot->count; i++)
		if (is_doubtful(&snapshot->steps[i]))
			needs_second_look = true;
	if (needs_second_look) {
		struct snapshot earlier = *snapshot;

		clock_sleep_ms(SETTLE_MS);
		rc = list_steps(snapshot, &layout, name);
		for (size_t i = 0; i < snapshot->count; i++)
			settle(&snapshot->steps[i], &earlier);
		snapshot_clear(&earlier);
	}
	/* A slurmd that has never run has made no cgroups, and has no steps. */
	if (rc == -ENOENT && access(layout.mount, F_OK) == 0 &&
	    !node_find_slurmd(node, &(pid_t){ 0 })) {
		complain("slurmd does not run, and has no cgroups in %s%s",
			 layout.mount, layout.slice);
		return 0;
	}
	if (rc < 0)
		complain("cannot list the steps in %s%s: %s", layout.mount,
			 layout.slice, error_word(rc).str);
	return rc;
}

void snapshot_add_evidence(struct snapshot *snapshot)
{
	int64_t until_ms = clock_now_ms() + COMMAND_ALL_STACKS_MS;

	for (size_t i = 0; i < snapshot->count; i++) {
		struct step_view *step = &snapshot->steps[i];
		scoped_stepcg struct stepcg *cg = NULL;
		int64_t left_ms = until_ms - clock_now_ms();

		if (!step_is_troubled(step))
			continue;
		step->evidence = must(calloc(1, sizeof(*step->evidence)));
		if (stepcg_open(&cg, &snapshot->layout, step->path) < 0)
			continue;
		evidence_collect(cg, &step->survivors,
				 MIN(left_ms, COMMAND_STEP_STACKS_MS),
				 step->evidence);
		if (pidlist_has(&step->survivors, UNLISTED_THREADS))
			step->processes += step->evidence->processes;
	}
}

static void step_clear(struct step_view *step)
{
	free(step->path);
	free(step->evidence);
	pidlist_clear(&step->survivors);
}

void snapshot_keep(struct snapshot *snapshot, const struct job_id *wanted)
{
	size_t kept = 0;

	for (size_t i = 0; i < snapshot->count; i++) {
		if (job_id_matches(wanted, &snapshot->steps[i].source))
			snapshot->steps[kept++] = snapshot->steps[i];
		else
			step_clear(&snapshot->steps[i]);
	}
	snapshot->count = kept;
}

void snapshot_clear(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++)
		step_clear(&snapshot->steps[i]);
	free(snapshot->steps);
	*snapshot = (struct snapshot){ 0 };
}
