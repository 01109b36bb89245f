/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Collecting evidence on threads that have survived SIGKILL, and grouping it.
 */
#include "common/evidence/evidence.h"

#include <stdatomic.h>
#include <string.h>

#include "common/evidence/thresholds.h"
#include "common/util/child.h"
#include "common/util/clock.h"

/* The most wait points in one look. Threads at any further one get none. */
#define POINTS_MAX 32
#define NO_POINT (-1)

/* The most unlisted threads that a search adds to a look. */
#define UNLISTED_MAX 256

/* What has been read of one thread. */
struct thread_view {
	pid_t tid;
	int point; /* an index into evidence_look.points, or NO_POINT */
	struct proc_status status;
	char wchan[64];
};

/*
 * The child can block or be killed at any point while it fills this in. It sets
 * each atomic field after the data that the field stands for. The parent uses
 * only that data.
 */
struct evidence_look {
	atomic_size_t done; /* how many views have their point */
	struct waitpoint points[POINTS_MAX];
	int point_count;
	atomic_int findings_done; /* how many points have their finding */
	struct mount_finding findings[POINTS_MAX];
	atomic_bool surveyed; /* whether survey is complete */
	struct mount_survey survey;
	struct step_address step; /* set only if searches is true */
	bool searches; /* whether to search /proc for unlisted threads */
	atomic_bool has_states; /* whether all views have status and wchan */
	size_t room; /* how many views there is space for */
	size_t count;
	struct thread_view views[];
};

/* Returns false if the thread has gone, is a zombie or cannot be read. */
static bool read_view(pid_t tid, struct thread_view *view)
{
	scoped_free char *wchan = NULL;

	*view = (struct thread_view){ .tid = tid, .point = NO_POINT };
	if (proc_status_read(tid, &view->status) < 0 ||
	    view->status.state == 'Z' || view->status.state == 'X')
		return false;
	if (proc_read(tid, "wchan", &wchan) == 0 && strcmp(wchan, "0") != 0)
		text_clean(view->wchan, sizeof(view->wchan), wchan,
			   strlen(wchan));
	return true;
}

/*
 * Returns the index of this wait point in the look, or NO_POINT if the look is
 * full. The file is not compared, because a thousand ranks may each be stuck on
 * a file of their own.
 */
static int find_or_add_point(struct evidence_look *look,
			     const struct waitpoint *point)
{
	for (int i = 0; i < look->point_count; i++)
		if (!strcmp(look->points[i].stack, point->stack) &&
		    !strcmp(look->points[i].syscall, point->syscall) &&
		    !strcmp(look->points[i].mount, point->mount))
			return i;
	if (look->point_count == POINTS_MAX)
		return NO_POINT;
	look->points[look->point_count] = *point;
	return look->point_count++;
}

/*
 * Find the mount behind the view's wait point. This is done for the first
 * thread at each point, and the result serves for all the others.
 */
static void find_mounts(struct evidence_look *look, struct look_cache *cache,
			const struct thread_view *view)
{
	const struct waitpoint *point = &look->points[view->point];
	struct stack_reading reading =
		cause_read_stack(view->wchan, point->stack);

	hung_mounts_find(&look->survey, cache, view->tid, &reading, point,
			 &look->findings[view->point]);
	look->surveyed = look->survey.done;
	look->findings_done++;
}

/* The part of a look that can block. data is the look. */
static int read_points(void *data)
{
	scoped_look_cache struct look_cache cache = { 0 };
	struct evidence_look *look = data;

	for (size_t i = 0; i < look->count; i++) {
		struct waitpoint point;

		waitpoint_read(look->views[i].tid, &cache, &point);
		look->views[i].point = find_or_add_point(look, &point);
		look->done = i + 1;
		/* Only a point that has just been added has no finding yet. */
		if (look->views[i].point == look->findings_done)
			find_mounts(look, &cache, &look->views[i]);
	}
	return 0;
}

int evidence_read_states(void *data)
{
	scoped_pidlist struct pidlist unlisted = { 0 };
	struct evidence_look *look = data;
	size_t kept = 0;

	if (look->searches)
		unlisted_threads_find(&look->step, &unlisted);
	for (size_t i = 0; i < unlisted.count && look->count < look->room; i++)
		look->views[look->count++].tid = unlisted.pids[i];
	/* Drop the threads that have gone, and UNLISTED_THREADS with them. */
	for (size_t i = 0; i < look->count; i++)
		if (read_view(look->views[i].tid, &look->views[kept]))
			kept++;
	look->count = kept;
	look->has_states = true;
	return 0;
}

int evidence_read(void *data)
{
	evidence_read_states(data);
	return read_points(data);
}

static bool is_alike(const struct evidence_group *group,
		     const struct thread_view *view,
		     const struct waitpoint *point)
{
	return group->status.state == view->status.state &&
	       group->status.uid == view->status.uid &&
	       !strcmp(group->wchan, view->wchan) &&
	       !strcmp(group->point.stack, point->stack) &&
	       !strcmp(group->point.mount, point->mount);
}

static void judge(struct evidence_group *group, bool memory_falling)
{
	group->cause = cause_of(&(struct cause_clues){
		.wchan = group->wchan,
		.stack = group->point.stack,
		.dumping = group->status.dumping,
		.running = group->status.state == 'R',
		.has_memory = group->status.has_memory,
		.memory_falling = memory_falling,
		.fs_type = group->finding.likely_type,
	});
}

static void open_group(struct evidence_group *group,
		       const struct thread_view *view,
		       const struct waitpoint *point,
		       const struct mount_finding *finding)
{
	struct proc_status leader;

	group->tid = view->tid;
	group->status = view->status;
	/* A thread's own name, like "worker", may not say whose it is. */
	if (view->tid != view->status.tgid &&
	    proc_status_read(view->status.tgid, &leader) == 0)
		memcpy(group->status.name, leader.name, sizeof(leader.name));
	group->point = *point;
	memcpy(group->wchan, view->wchan, sizeof(group->wchan));
	group->reading = cause_read_stack(group->wchan, point->stack);
	group->finding = *finding;
	judge(group, false);
}

static void add_to_group(struct evidence *evidence,
			 const struct thread_view *view,
			 const struct waitpoint *point,
			 const struct mount_finding *finding)
{
	struct evidence_group *group = evidence->groups;
	const struct evidence_group *end = group + evidence->group_count;

	while (group < end && !is_alike(group, view, point))
		group++;
	if (group == end) {
		if (evidence->group_count == EVIDENCE_GROUPS)
			return;
		evidence->group_count++;
		open_group(group, view, point, finding);
	}
	group->threads++;
	for (size_t i = 0; i < group->pid_count; i++)
		if (group->pids[i] == view->status.tgid)
			return;
	if (group->pid_count < EVIDENCE_PIDS)
		group->pids[group->pid_count++] = view->status.tgid;
}

/*
 * How much a group says about why the step is stuck; higher is more. A known
 * cause with its mount says most. A thread that waits for a lock or for other
 * threads says little, since it is only queued behind the one that is stuck.
 */
static int interest(const struct evidence_group *group)
{
	switch (group->cause) {
	case CAUSE_UNKNOWN:
		return *group->reading.module ? 2 : 0;
	case CAUSE_MMAP_LOCK:
	case CAUSE_PID_NAMESPACE:
	case CAUSE_IO_URING:
		return 1;
	default:
		return *group->finding.waiting_on.fs_type ? 4 : 3;
	}
}

/* The most telling group first, then those in state D, then by thread id. */
static int by_interest(const void *left, const void *right)
{
	const struct evidence_group *a = left;
	const struct evidence_group *b = right;

	if (interest(a) != interest(b))
		return interest(b) - interest(a);
	if ((a->status.state == 'D') != (b->status.state == 'D'))
		return a->status.state == 'D' ? -1 : 1;
	return a->tid - b->tid;
}

void evidence_summarize(const struct evidence_look *look,
			struct evidence *evidence)
{
	static const struct waitpoint unread;
	static const struct mount_finding unsought;
	scoped_pidlist struct pidlist processes = { 0 };
	size_t done = look->done;
	int findings_done = look->findings_done;

	memset(evidence, 0, sizeof(*evidence));
	if (!look->has_states)
		return;
	for (size_t i = 0; i < look->count; i++) {
		const struct thread_view *shared = &look->views[i];
		struct thread_view view = { .tid = shared->tid,
					    .status = shared->status };
		const struct waitpoint *point = &unread;
		const struct mount_finding *finding = &unsought;

		if (i < done && shared->point != NO_POINT) {
			point = &look->points[shared->point];
			if (shared->point < findings_done)
				finding = &look->findings[shared->point];
		}
		memcpy(view.wchan, shared->wchan, sizeof(view.wchan));
		waitpoint_correct_wchan(point, view.wchan, sizeof(view.wchan));
		add_to_group(evidence, &view, point, finding);
		pidlist_add(&processes, view.status.tgid);
	}
	if (look->surveyed)
		evidence->silent = look->survey.silent;
	pidlist_sort(&processes, 0);
	evidence->processes = processes.count;
	evidence->threads = look->count;
	qsort(evidence->groups, evidence->group_count,
	      sizeof(evidence->groups[0]), by_interest);
}

static size_t size_for(size_t views)
{
	return sizeof(struct evidence_look) +
	       views * sizeof(struct thread_view);
}

struct evidence_look *evidence_look_create(const struct stepcg *cg,
					   const struct pidlist *tids)
{
	const bool searches = tids->count && tids->pids[0] == UNLISTED_THREADS;
	const size_t room = tids->count + (searches ? UNLISTED_MAX : 0);
	struct evidence_look *look = calloc(1, size_for(room));

	if (!look)
		return NULL;
	if (searches)
		look->step = stepcg_address(cg);
	look->searches = searches;
	look->room = room;
	for (; look->count < tids->count; look->count++)
		look->views[look->count].tid = tids->pids[look->count];
	return look;
}

size_t evidence_look_size(const struct evidence_look *look)
{
	return size_for(look->room);
}

int64_t evidence_look_limit_ms(const struct evidence_look *look)
{
	const int64_t states_ms = MIN((int64_t)look->count * THREAD_STATE_MS,
				      THREAD_STATES_MAX_MS);
	const int64_t search_ms = look->searches ? UNLISTED_SEARCH_MS : 0;

	return STACKS_BUDGET_MS + states_ms + search_ms;
}

int evidence_collect(const struct stepcg *cg, const struct pidlist *tids,
		     int64_t budget_ms, struct evidence *evidence)
{
	struct evidence_look *look = evidence_look_create(cg, tids);

	memset(evidence, 0, sizeof(*evidence));
	if (!look)
		return -ENOMEM;
	look->searches = look->searches && budget_ms > 0;
	evidence_read_states(look);
	if (budget_ms > 0 && !child_has_many_stuck(read_points))
		child_run(read_points, look, evidence_look_size(look),
			  budget_ms);
	evidence_summarize(look, evidence);
	free(look);
	return 0;
}

void evidence_note_falling_memory(struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->group_count; i++)
		judge(&evidence->groups[i], true);
	qsort(evidence->groups, evidence->group_count,
	      sizeof(evidence->groups[0]), by_interest);
}
