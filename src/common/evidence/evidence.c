/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of threads that will not die. */
#include "common/evidence/evidence.h"

#include <stdatomic.h>
#include <string.h>

#include "common/thresholds.h"
#include "common/util/child.h"
#include "common/util/clock.h"

/* Different wait points that are told apart. */
#define POINTS_MAX 32
#define NO_POINT (-1)

struct thread_view {
	pid_t tid;
	int point; /* an index into collection.points */
	struct proc_status status;
	char wchan[64];
};

/* The reader may be stopped anywhere. The atomics say how far it has come. */
struct collection {
	atomic_size_t done;
	struct waitpoint points[POINTS_MAX];
	int point_count;
	atomic_int findings_done;
	struct mount_finding findings[POINTS_MAX];
	atomic_bool surveyed;
	struct mount_survey survey;
	size_t count;
	struct thread_view views[];
};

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

/* Files may differ: a thousand ranks each write one of their own. */
static int file_point(struct collection *collection,
		      const struct waitpoint *point)
{
	for (int i = 0; i < collection->point_count; i++)
		if (!strcmp(collection->points[i].stack, point->stack) &&
		    !strcmp(collection->points[i].syscall, point->syscall) &&
		    !strcmp(collection->points[i].mount, point->mount))
			return i;
	if (collection->point_count == POINTS_MAX)
		return NO_POINT;
	collection->points[collection->point_count] = *point;
	return collection->point_count++;
}

/* The first thread at a wait point speaks for all that are there. */
static void find_mounts(struct collection *collection,
			const struct thread_view *view)
{
	const struct waitpoint *point = &collection->points[view->point];
	struct stack_reading reading =
		cause_read_stack(view->wchan, point->stack);

	hung_mounts_find(&collection->survey, view->tid, &reading, point,
			 &collection->findings[view->point]);
	collection->surveyed = collection->survey.done;
	collection->findings_done++;
}

static int read_points(void *data)
{
	struct collection *collection = data;

	for (size_t i = 0; i < collection->count; i++) {
		struct waitpoint point;

		waitpoint_read(collection->views[i].tid, &point);
		collection->views[i].point = file_point(collection, &point);
		collection->done = i + 1;
		if (collection->views[i].point == collection->findings_done)
			find_mounts(collection, &collection->views[i]);
	}
	return 0;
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
		if (evidence->group_count == EVIDENCE_GROUPS) {
			evidence->ungrouped++;
			return;
		}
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

/* The threads that merely queue behind a stuck one say less than it does. */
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

static void summarize(const struct collection *collection,
		      struct evidence *evidence)
{
	static const struct waitpoint unread;
	static const struct mount_finding unsought;
	scoped_pidlist struct pidlist processes = { 0 };
	size_t done = collection->done;
	int findings_done = collection->findings_done;

	for (size_t i = 0; i < collection->count; i++) {
		const struct thread_view *shared = &collection->views[i];
		struct thread_view view = { .tid = shared->tid,
					    .status = shared->status };
		const struct waitpoint *point =
			i < done && shared->point != NO_POINT ?
				&collection->points[shared->point] :
				&unread;
		const struct mount_finding *finding =
			point != &unread && shared->point < findings_done ?
				&collection->findings[shared->point] :
				&unsought;

		memcpy(view.wchan, shared->wchan, sizeof(view.wchan));
		waitpoint_correct_wchan(point, view.wchan, sizeof(view.wchan));
		add_to_group(evidence, &view, point, finding);
		pidlist_add(&processes, view.status.tgid);
	}
	if (collection->surveyed)
		evidence->silent = collection->survey.silent;
	pidlist_sort(&processes, 0);
	evidence->processes = processes.count;
	evidence->threads = collection->count;
	qsort(evidence->groups, evidence->group_count,
	      sizeof(evidence->groups[0]), by_interest);
}

int evidence_collect(const struct pidlist *tids, int64_t budget_ms,
		     struct evidence *evidence)
{
	size_t size = sizeof(struct collection) +
		      tids->count * sizeof(struct thread_view);
	struct collection *collection = calloc(1, size);

	memset(evidence, 0, sizeof(*evidence));
	if (!collection)
		return -ENOMEM;
	for (size_t i = 0; i < tids->count; i++)
		collection->count += read_view(
			tids->pids[i], &collection->views[collection->count]);
	if (budget_ms > 0 && !child_has_many_stuck(read_points))
		child_run(read_points, collection, size, budget_ms);
	summarize(collection, evidence);
	free(collection);
	return 0;
}

void evidence_note_falling_memory(struct evidence *evidence)
{
	for (size_t i = 0; i < evidence->group_count; i++)
		judge(&evidence->groups[i], true);
	qsort(evidence->groups, evidence->group_count,
	      sizeof(evidence->groups[0]), by_interest);
}
