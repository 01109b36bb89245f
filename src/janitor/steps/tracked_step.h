/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor knows of one run of a step, and how it learns that. */
#ifndef CGROUP2X_JANITOR_TRACKED_STEP_H
#define CGROUP2X_JANITOR_TRACKED_STEP_H

#include <sys/queue.h>

#include "common/cgroup/notes.h"
#include "common/cgroup/scan.h"
#include "common/proc/blocked.h"
#include "janitor/context.h"
#include "janitor/steps/job_end.h"
#include "janitor/steps/stuck_report.h"

enum step_role {
	ROLE_CURRENT, /* the cgroup at its path is its own */
	ROLE_EARLIER_RUN, /* a later run has that, with survivors of this one */
	ROLE_PAST, /* it has no cgroup, but Slurm may yet drain for it */
};

/* Tells a step from a later one at the same path. */
struct step_identity {
	ino_t inode;
	bool has_owner; /* false for a step of the stock plugin */
	struct step_owner owner;
	pid_t stepd; /* 0 if it is gone */
	int64_t created_ms; /* 0 if nothing is left to tell */
};

struct tracked_step {
	TAILQ_ENTRY(tracked_step) link;
	enum step_role role;
	int64_t due_ms; /* of its next update */
	int64_t found_ms;
	struct step_identity identity;
	struct step_name name;
	struct event_source source;
	struct step_history history;
	int stepd_fd; /* wakes the janitor when slurmstepd exits */
	int exit_fd; /* and this when a survivor does */

	struct job_end job;
	int64_t ask_ms; /* no question to the controller before this */
	uint32_t questions;

	int64_t next_kill_ms;
	uint32_t kills;
	bool told_error;
	bool killed_helpers;
	bool spares_dump; /* the last kill found a core dump */
	bool is_clear; /* the last look proved that it has no survivor */
	bool lacks_earlier_run; /* there was no memory to track one */
	int64_t unlisted_ms; /* since when it has had only unlisted threads, or
				0 */
	struct blocked_thread stepd_thread;
	struct stuck_report report;
	bool must_drain;
	bool drained;
	bool ran_program;
	int64_t program_ms; /* when it was started, by whomever */
	char path[];
};

TAILQ_HEAD(tracked_steps, tracked_step);

/* The new step is due at once. */
struct tracked_step *tracked_step_create(const char *path);
void tracked_step_destroy(struct tracked_step *step,
			  const struct context *context);

/* Its cgroup has a new note, or has gone. This says when to look. */
void tracked_step_notice(struct tracked_step *step,
			 const struct layout *layout);

/* After an error, the identity is not to be acted on. */
int step_identify(const struct tracked_step *step, const struct stepcg *cg,
		  struct step_identity *identity);

/* Whether the cgroup with this identity is still the step's. */
bool tracked_step_matches(const struct tracked_step *step,
			  const struct step_identity *identity);

/* Bring the facts up to date, from a cgroup that matches. */
void tracked_step_learn(struct tracked_step *step, const struct stepcg *cg,
			const struct step_identity *identity,
			const struct context *context);

/* The same for a step that has no cgroup of its own. */
void tracked_step_learn_of_stepd(struct tracked_step *step,
				 const struct context *context);

/* These two make the step due if they find that its job is over. */
void tracked_step_take_list(struct tracked_step *step,
			    const struct job_list *list);
void tracked_step_take_answer(struct tracked_step *step,
			      const struct job_view *job);

/* Whether the node has been seen drained for it, and that is not yet noted. */
bool tracked_step_is_drained_for(const struct tracked_step *step,
				 const struct context *context);

/* Whether only the controller can say if its job is over. */
bool tracked_step_needs_query(const struct tracked_step *step);

#endif
