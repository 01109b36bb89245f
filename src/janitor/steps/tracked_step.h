/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the janitor knows of one run of a step, and how it learns that. Nothing
 * here acts on the step: life.h decides what is to be done, and turn.h does it.
 */
#ifndef CGROUP2X_JANITOR_TRACKED_STEP_H
#define CGROUP2X_JANITOR_TRACKED_STEP_H

#include <sys/queue.h>

#include "common/cgroup/scan.h"
#include "common/evidence/evidence.h"
#include "common/proc/blocked.h"
#include "janitor/context.h"
#include "janitor/drain/rule.h"
#include "janitor/steps/job_end.h"
#include "janitor/steps/life.h"

/* What tells a step from a later run's step at the same path. */
struct step_identity {
	ino_t inode;
	bool has_owner; /* false for a step of the stock plugin */
	struct step_owner owner;
	pid_t stepd; /* 0 if it is gone, or has yet to enter the cgroup */
	/* 0 if there is neither an owner nor a slurmstepd. */
	int64_t created_ms;
};

/* Two of these, taken at different times, show whether survivors are going. */
struct progress {
	size_t threads; /* 0 if the kernel does not list them */
	uint64_t memory_bytes;
};

/* The material of stuck_report.c. */
struct stuck_report {
	int64_t since_ms; /* stuck_since_ms() at the first sighting */
	struct progress
		progress; /* at the first sighting, or the last report */
	struct evidence_look *request; /* until evidence_calls.c takes it */
	size_t asked_threads; /* how many survivors the latest request had */
	struct evidence *evidence; /* the latest answer, or NULL */
	size_t evidence_threads; /* how many survivors its request had */
	/* These come from the latest evidence that has been used. */
	char wchan[64];
	const char *cause;
	char summary[DRAIN_REASON_SIZE];
	/* The summary, from near the deadline. */
	char reason[DRAIN_REASON_SIZE];
};

struct tracked_step {
	TAILQ_ENTRY(tracked_step) link;
	enum step_state state;
	struct step_facts facts;
	int64_t due_ms; /* the time of its next turn; 0 means at once */

	int64_t found_ms; /* when its cgroup was first read, or 0 */
	struct step_identity identity;
	struct step_name name;
	struct event_source source;
	int stepd_fd; /* wakes the janitor when slurmstepd exits */
	/*
	 * Its cgroup has survivors of an earlier run, for janitor.c to track.
	 */
	bool has_earlier_run;
	bool earlier_run_is_tracked;

	/* Whether its job is over, and job_query.c's questions about that. */
	struct job_end job;
	int64_t ask_ms; /* the time of the next question */
	uint32_t questions;

	/* What survivors.c keeps between two looks. */
	int exit_fd; /* wakes the janitor when survivors exit */
	int64_t unlisted_ms; /* since when there are only unlisted threads */
	struct blocked_thread stepd_thread;

	/* What cleanup.c keeps between two kills. */
	bool spares_dump; /* the last kill found a process dumping core */
	bool told_error; /* a failure has been logged, and no more will be */

	struct stuck_report report;
	char path[]; /* of its cgroup, from the mount point on */
};

TAILQ_HEAD(tracked_steps, tracked_step);

/* What the actions of one turn work on. */
struct turn {
	struct tracked_step *step;
	const struct context *context;
	/*
	 * NULL if the cgroup was not opened. A step can have CGROUP_LOST
	 * although this is set.
	 */
	struct stepcg *cg;
	struct pidlist survivors; /* what ACTION_LOOK has found */
};

/* The new step is due at once. NULL if there is no memory. */
struct tracked_step *tracked_step_create(const char *path);

/* The same, for the earlier run that has left survivors in a step's cgroup. */
struct tracked_step *
tracked_step_create_earlier_run(const struct tracked_step *later);

void tracked_step_destroy(struct tracked_step *step,
			  const struct context *context);

/* Have the step's next turn come no later than this. */
void tracked_step_due_by(struct tracked_step *step, int64_t time_ms);

/* The step's cgroup has a new note, or has gone. This plans a turn for that. */
void tracked_step_notice(struct tracked_step *step,
			 const struct layout *layout);

enum learning {
	LEARNING_DONE,
	LEARNING_FAILED, /* the facts are not to be acted on */
	LEARNING_REPLACED, /* a later run has just been found at its path */
};

/*
 * Open turn->cg, which the caller must close, and bring the facts up to date.
 */
enum learning tracked_step_learn(struct turn *turn);

/* Find out whether slurmstepd lives, without the help of the step's cgroup. */
void tracked_step_learn_of_stepd(struct tracked_step *step,
				 const struct context *context);

/* From now on the step has no cgroup, and so no survivors. */
void tracked_step_lose_cgroup(struct tracked_step *step,
			      const struct context *context);

/*
 * Read again whether the cgroup is the step's. False after an error too. *stepd
 * gets the pid of the cgroup's slurmstepd, or 0 if it has none.
 */
bool tracked_step_still_owns(const struct tracked_step *step,
			     const struct stepcg *cg, pid_t *stepd);

/*
 * Give the step slurmd's list of jobs, or the controller's answer about its
 * job. If that shows that the job is over, the step is due at once.
 */
void tracked_step_take_list(struct tracked_step *step,
			    const struct job_list *list);
void tracked_step_take_answer(struct tracked_step *step,
			      const struct job_view *job);

/* Tell the step when the node was last seen drained or failing. */
void tracked_step_take_node_out(struct tracked_step *step, int64_t out_ms);

/* Whether only the controller can say if the step's job is over. */
bool tracked_step_needs_query(const struct tracked_step *step);

#endif
