/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The steps of this node at one moment. Of a job's processes only "status" is
 * read here, which cannot block; and no name service is asked, which can.
 */
#include "cli/node/snapshot.h"

#include <string.h>

#include "cli/output.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/survivors.h"
#include "common/policy/ending.h"
#include "common/util/clock.h"
#include "common/util/file.h"

/* A healthy step gets through its start, or its end, in less. */
#define SETTLE_MS 2000
#define STACKS_STEP_MS 1000
#define STACKS_ALL_MS 4000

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

uint64_t step_limit_bytes(const struct step_view *step)
{
	return MIN(step->memory.step_limit_bytes, step->memory.job_limit_bytes);
}

/* The first line is "some avg10=1.25 ...". */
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

static void read_memory(const struct stepcg *lent, struct step_view *step)
{
	scoped_stepcg struct stepcg *cg = NULL;

	step->pressure = read_pressure(lent);
	memory_read_usage(lent, &step->memory);
	step->has_memory =
		!stepcg_open(&cg, lent->hierarchy, lent->mount, lent->path) &&
		memory_probe(cg);
	if (step->has_memory)
		memory_count_kills(cg, &step->kills);
}

static void read_owner(const struct stepcg *cg, struct step_view *step)
{
	scoped_pidlist struct pidlist processes = { 0 };
	struct proc_status status;
	struct step_owner owner;

	stepcg_processes(cg, REACH_JOB, &processes);
	step->has_notes = notes_read_owner(cg, &owner) == 0;
	if (step->has_notes) {
		step->name.job_id = owner.job_id;
		step->uid = owner.uid;
		step->stepd = notes_owner_lives(&owner) ? owner.stepd : 0;
		scrub(step->user, sizeof(step->user), owner.user,
		      strlen(owner.user));
	} else {
		step->stepd = stepcg_find_stepd(cg);
	}
	pidlist_settle(&processes, step->stepd);
	step->processes = processes.count;
	if (!step->has_notes && processes.count &&
	    proc_status_read(processes.pids[0], &status) == 0)
		step->uid = status.uid;
}

/* Without notes, a pending SIGKILL is the only sign that one was sent. */
static void keep_dying(struct pidlist *threads)
{
	size_t kept = 0;

	for (size_t i = 0; i < threads->count; i++) {
		struct proc_status status;

		if (proc_status_read(threads->pids[i], &status) == 0 &&
		    proc_is_dying(&status))
			threads->pids[kept++] = threads->pids[i];
	}
	threads->count = kept;
}

static void read_state(const struct stepcg *cg, struct step_view *step)
{
	const struct ending ending = {
		.killed_ms = notes_time_ms(cg, NOTE_KILL),
		.waiting_ms = notes_time_ms(cg, NOTE_WAIT),
	};

	step->killed_ms = ending_since_ms(&ending);
	if (step->killed_ms || !step->stepd || !step->has_notes)
		survivors_list(cg, &step->suspects);
	if (!step->killed_ms && step->stepd)
		keep_dying(&step->suspects);
	if (step->killed_ms && step->suspects.count)
		step->stuck_ms = MAX(clock_now_ms() - step->killed_ms, 0);

	if (step->stuck_ms >= SETTLE_MS)
		step->state = STATE_STUCK;
	else if (step->killed_ms || !step->stepd)
		step->state = STATE_ENDING;
	else if (stepcg_is_suspended(cg))
		step->state = STATE_SUSPENDED;
	else if (stepcg_is_paused(cg))
		step->state = STATE_PAUSED;
}

static void add_step(const struct stepcg *cg, void *data)
{
	struct snapshot *snapshot = data;
	struct step_view step = { .path = must(strdup(cg->path)),
				  .uid = NO_UID };

	scan_name_step(cg, &step.name);
	read_owner(cg, &step);
	read_memory(cg, &step);
	read_state(cg, &step);
	snapshot->steps =
		must_grow(snapshot->steps, snapshot->count, sizeof(step));
	snapshot->steps[snapshot->count++] = step;
}

static int by_name(const void *left, const void *right)
{
	const struct step_view *a = left;
	const struct step_view *b = right;

	if (a->name.job_id != b->name.job_id)
		return a->name.job_id < b->name.job_id ? -1 : 1;
	return strverscmp(a->path, b->path);
}

static int look(struct snapshot *snapshot, const char *mount, const char *node)
{
	int rc;

	*snapshot = (struct snapshot){ .hierarchy = hierarchy_at(mount) };
	if (access(mount, F_OK) < 0)
		return last_error();
	rc = scan_steps(&(struct scan){ .hierarchy = snapshot->hierarchy,
					.mount = mount,
					.node = node,
					.step = add_step,
					.data = snapshot });
	if (snapshot->count)
		qsort(snapshot->steps, snapshot->count,
		      sizeof(*snapshot->steps), by_name);
	return rc;
}

/* One look cannot tell these from a step that is just starting or ending. */
static bool is_doubtful(const struct step_view *step)
{
	return step->state != STATE_STUCK &&
	       (!step->stepd || (!step->killed_ms && step->suspects.count));
}

static void settle(struct step_view *step, const struct snapshot *earlier)
{
	const struct step_view *before = bsearch(
		step, earlier->steps, earlier->count, sizeof(*step), by_name);

	if (!before || !is_doubtful(before) || !is_doubtful(step))
		return;
	if (!step->stepd) {
		step->state = before->stepd ? STATE_ENDING : STATE_LEFT_OVER;
		return;
	}
	for (size_t i = 0; i < step->suspects.count; i++) {
		if (pidlist_has(&before->suspects, step->suspects.pids[i])) {
			step->state = STATE_STUCK;
			step->stuck_ms = SETTLE_MS;
		}
	}
}

int snapshot_take(struct snapshot *snapshot, const char *mount,
		  const char *node)
{
	bool doubt = false;
	int rc = look(snapshot, mount, node);

	for (size_t i = 0; i < snapshot->count; i++)
		doubt = doubt || is_doubtful(&snapshot->steps[i]);
	if (doubt) {
		struct snapshot earlier = *snapshot;

		clock_nap_ms(SETTLE_MS);
		rc = look(snapshot, mount, node);
		for (size_t i = 0; i < snapshot->count; i++)
			settle(&snapshot->steps[i], &earlier);
		snapshot_clear(&earlier);
	}
	if (rc < 0)
		complain("cannot list the steps in %s: %s", mount,
			 error_word(rc).str);
	return rc;
}

void snapshot_add_evidence(struct snapshot *snapshot)
{
	int64_t until_ms = clock_now_ms() + STACKS_ALL_MS;

	for (size_t i = 0; i < snapshot->count; i++) {
		struct step_view *step = &snapshot->steps[i];
		int64_t left_ms = until_ms - clock_now_ms();

		if (!step_is_troubled(step))
			continue;
		step->evidence = must(malloc(sizeof(*step->evidence)));
		evidence_collect(&step->suspects, MIN(left_ms, STACKS_STEP_MS),
				 step->evidence);
	}
}

void snapshot_clear(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++) {
		free(snapshot->steps[i].path);
		free(snapshot->steps[i].evidence);
		pidlist_clear(&snapshot->steps[i].suspects);
	}
	free(snapshot->steps);
	*snapshot = (struct snapshot){ 0 };
}
