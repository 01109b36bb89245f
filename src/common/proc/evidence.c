/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of threads that will not die. */
#include "common/proc/evidence.h"

#include <stdatomic.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/errand.h"

/* Readers that may be blocked at once; beyond that, stacks are not read. */
#define READERS_MAX 4
/* Different wait points that are told apart. */
#define POINTS_MAX 32
#define NO_POINT (-1)

struct suspect {
	pid_t tid;
	int point; /* an index into survey.points */
	struct proc_status status;
	char wchan[64];
};

/* Shared with the reader, who publishes its progress through done. */
struct survey {
	atomic_size_t done;
	atomic_bool cancelled;
	struct waitpoint points[POINTS_MAX];
	int point_count;
	size_t count;
	struct suspect suspects[];
};

static atomic_int readers;

static bool read_suspect(pid_t tid, struct suspect *suspect)
{
	scoped_free char *wchan = NULL;

	*suspect = (struct suspect){ .tid = tid, .point = NO_POINT };
	if (proc_status_read(tid, &suspect->status) < 0 ||
	    suspect->status.state == 'Z' || suspect->status.state == 'X')
		return false;
	if (proc_read(tid, "wchan", &wchan) == 0 && strcmp(wchan, "0") != 0)
		text_clean(suspect->wchan, sizeof(suspect->wchan), wchan,
			   strlen(wchan));
	return true;
}

/* Files may differ: a thousand ranks each write one of their own. */
static int file_point(struct survey *survey, const struct waitpoint *point)
{
	for (int i = 0; i < survey->point_count; i++)
		if (!strcmp(survey->points[i].stack, point->stack) &&
		    !strcmp(survey->points[i].syscall, point->syscall) &&
		    !strcmp(survey->points[i].mount, point->mount))
			return i;
	if (survey->point_count == POINTS_MAX)
		return NO_POINT;
	survey->points[survey->point_count] = *point;
	return survey->point_count++;
}

static void read_points(void *data)
{
	struct survey *survey = data;

	for (size_t i = 0; i < survey->count && !survey->cancelled; i++) {
		struct waitpoint point;

		waitpoint_read(survey->suspects[i].tid, &point);
		survey->suspects[i].point = file_point(survey, &point);
		survey->done = i + 1;
	}
	readers--;
}

static bool is_alike(const struct evidence_group *group,
		     const struct suspect *suspect,
		     const struct waitpoint *point)
{
	return group->status.state == suspect->status.state &&
	       group->status.uid == suspect->status.uid &&
	       !strcmp(group->wchan, suspect->wchan) &&
	       !strcmp(group->point.stack, point->stack) &&
	       !strcmp(group->point.mount, point->mount);
}

static void open_group(struct evidence_group *group,
		       const struct suspect *suspect,
		       const struct waitpoint *point)
{
	struct proc_status leader;

	group->tid = suspect->tid;
	group->status = suspect->status;
	/* A thread's own name, like "worker", may not say whose it is. */
	if (suspect->tid != suspect->status.tgid &&
	    proc_status_read(suspect->status.tgid, &leader) == 0)
		memcpy(group->status.name, leader.name, sizeof(leader.name));
	group->point = *point;
	memcpy(group->wchan, suspect->wchan, sizeof(group->wchan));
	group->cause = cause_of(&(struct cause_clues){
		.wchan = group->wchan,
		.stack = point->stack,
		.dumping = suspect->status.dumping,
		.running = suspect->status.state == 'R',
		.has_memory = suspect->status.has_memory,
	});
}

static void add_to_group(struct evidence *evidence,
			 const struct suspect *suspect,
			 const struct waitpoint *point)
{
	struct evidence_group *group = evidence->groups;
	const struct evidence_group *end = group + evidence->group_count;

	while (group < end && !is_alike(group, suspect, point))
		group++;
	if (group == end) {
		if (evidence->group_count == EVIDENCE_GROUPS) {
			evidence->ungrouped++;
			return;
		}
		evidence->group_count++;
		open_group(group, suspect, point);
	}
	group->threads++;
	for (size_t i = 0; i < group->pid_count; i++)
		if (group->pids[i] == suspect->status.tgid)
			return;
	if (group->pid_count < EVIDENCE_PIDS)
		group->pids[group->pid_count++] = suspect->status.tgid;
}

/* The threads that merely queue behind a stuck one say less than it does. */
static int by_interest(const void *left, const void *right)
{
	const struct evidence_group *a = left;
	const struct evidence_group *b = right;

	if ((a->cause == CAUSE_UNKNOWN) != (b->cause == CAUSE_UNKNOWN))
		return a->cause == CAUSE_UNKNOWN ? 1 : -1;
	if ((a->status.state == 'D') != (b->status.state == 'D'))
		return a->status.state == 'D' ? -1 : 1;
	return a->tid - b->tid;
}

static void summarize(const struct survey *survey, struct evidence *evidence)
{
	static const struct waitpoint unread;
	scoped_pidlist struct pidlist processes = { 0 };
	size_t done = survey->done;

	for (size_t i = 0; i < survey->count; i++) {
		const struct suspect *suspect = &survey->suspects[i];
		int point = i < done ? suspect->point : NO_POINT;

		add_to_group(evidence, suspect,
			     point == NO_POINT ? &unread :
						 &survey->points[point]);
		pidlist_add(&processes, suspect->status.tgid);
	}
	pidlist_settle(&processes, 0);
	evidence->processes = processes.count;
	evidence->threads = survey->count;
	qsort(evidence->groups, evidence->group_count,
	      sizeof(evidence->groups[0]), by_interest);
}

int evidence_collect(const struct pidlist *tids, int64_t budget_ms,
		     struct evidence *evidence)
{
	struct survey *survey = calloc(
		1, sizeof(*survey) + tids->count * sizeof(survey->suspects[0]));
	struct errand *reader = NULL;

	memset(evidence, 0, sizeof(*evidence));
	if (!survey)
		return -ENOMEM;
	for (size_t i = 0; i < tids->count; i++)
		survey->count += read_suspect(tids->pids[i],
					      &survey->suspects[survey->count]);
	if (++readers > READERS_MAX || budget_ms <= 0 ||
	    errand_start(&reader, read_points, free, survey) < 0) {
		readers--;
		summarize(survey, evidence);
		free(survey);
		return 0;
	}
	errand_wait(reader, clock_now_ms() + budget_ms);
	survey->cancelled = true;
	summarize(survey, evidence);
	errand_drop(reader);
	return 0;
}

void evidence_add_summary(struct text *text, const struct evidence_group *group)
{
	text_add(text, "pid %d (%s), state %c", group->status.tgid,
		 group->status.name, group->status.state);
	if (*group->wchan)
		text_add(text, " in %s", group->wchan);
}

void evidence_add_details(struct text *text, const struct evidence_group *group)
{
	const struct waitpoint *point = &group->point;

	evidence_add_summary(text, group);
	if (group->tid != group->status.tgid)
		text_add(text, ", thread %d", group->tid);
	text_add(text, ", uid %u", group->status.uid);
	if (*point->syscall)
		text_add(text, ", system call %s", point->syscall);
	if (*point->file)
		text_add(text, " on \"%s\"", point->file);
	if (*point->mount)
		text_add(text, ", mount \"%s\" (%s)", point->mount,
			 point->fs_type);
	text_add(text, "; looks like %s", cause_words(group->cause));
	if (group->threads == 1)
		return;
	text_add(text, "; %zu threads alike, in pids", group->threads);
	for (size_t i = 0; i < group->pid_count; i++)
		text_add(text, " %d", group->pids[i]);
	if (group->pid_count == EVIDENCE_PIDS && group->threads > EVIDENCE_PIDS)
		text_add(text, " ...");
}
