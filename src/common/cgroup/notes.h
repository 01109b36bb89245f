/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What slurmstepd, the janitor and the command tell each other about a step.
 * Notes are extended attributes of its cgroup: they need no disk, only root
 * can read or write them, and they go when the cgroup goes. Writing one wakes
 * the janitor. doc/architecture.md has the table of writers and readers.
 */
#ifndef CGROUP2X_CGROUP_NOTES_H
#define CGROUP2X_CGROUP_NOTES_H

#include "common/cgroup/stepcg.h"
#include "common/report/event.h"

/* What slurm.conf said when the step was launched. */
struct step_timeouts {
	int64_t kill_wait_ms; /* KillWait */
	int64_t timeout_ms; /* UnkillableStepTimeout */
	bool has_program; /* UnkillableStepProgram */
	bool epilog_in_job; /* the step's slurmstepd runs Prolog and Epilog */
};

struct step_owner {
	uint32_t job_id;
	uid_t uid;
	pid_t stepd;
	uint64_t stepd_start_ticks;
	int64_t created_ms;
	bool has_timeouts; /* false for a step that release 0.1.0 launched */
	struct step_timeouts timeouts;
	uint32_t run; /* of the job, from 1; 0 if Slurm does not say */
	uint64_t sluid; /* of that run; 0 before Slurm 25.11 */
};

/* For how long a storm has held any process of the step. */
struct hold_time {
	int64_t past_ms;
	int64_t since_ms; /* of the hold that is going on, or 0 */
};

/* The pipe on which a batch script's monitor hears of kills in other steps. */
struct listener {
	pid_t pid;
	int fd;
	uint64_t inode;
};

/* Each holds a time, on the monotonic clock. */
enum note {
	NOTE_TERM, /* SIGTERM has been sent */
	NOTE_KILL, /* our side sent SIGKILL; renewed, the janitor's counts */
	NOTE_HELPERS, /* the janitor killed helpers, and nothing else was left
		       */
	NOTE_WAIT, /* the tasks are over and the wait has begun */
	NOTE_EMPTY, /* the wait has found the step empty */
	NOTE_PROGRAM, /* UnkillableStepProgram was started */
	NOTE_REPORTED, /* the step is on record as unkillable */
	NOTE_DRAINED, /* the node has been drained for it */
	NOTE_JOB_OVER, /* the janitor learned of the job's end */
	/* What the job's last run left here was killed; renewed, drained for.
	 */
	NOTE_EARLIER_RUN,
	NOTE_HELD, /* see struct hold_time */
	NOTE_SIGNAL, /* a step that has had a hold has been signalled */
	NOTE_WARNED, /* it has had its CGROUP2X_MEMORY_SIGNAL */
	NOTE_LISTENER, /* see struct listener */
	NOTE_STUCK, /* see notes_write_stuck() */
	NOTE_COUNT,
};

/*
 * Take the cgroup for this process, which fills in its own pid and the times.
 * Of an earlier run's notes, only NOTE_EARLIER_RUN stays.
 */
int notes_claim(const struct stepcg *cg, const struct step_owner *owner,
		const struct event_source *names);

/* Before that, if the cgroup has processes of an earlier run, now killed. */
void notes_inherit(const struct stepcg *cg);

/* -ENODATA for a step that the stock plugin started. */
int notes_read_owner(const struct stepcg *cg, struct step_owner *owner);

/* Of a step that has an owner: its user and its labels. */
void notes_read_names(const struct stepcg *cg, struct event_source *names);

/* The owner's created_ms in one system call; 0 if there is none, or -errno. */
int64_t notes_claimed_ms(const char *location);

/*
 * Fill in what labels lack from the job's batch and extern steps, if those are
 * on this node. Slurm tells them more that can be trusted than it tells others.
 */
void notes_add_job_labels(const struct stepcg *cg, struct job_labels *labels);

/* Note the present time. -EEXIST if somebody was first. */
int notes_mark(const struct stepcg *cg, enum note note);
int notes_mark_at(const struct stepcg *cg, enum note note, int64_t time_ms);

/* For what can happen again: the note keeps its first time, and the latest. */
int notes_renew(const struct stepcg *cg, enum note note);

void notes_clear(const struct stepcg *cg, enum note note);

/* When it first happened, and when last; 0 if it has not. */
int64_t notes_time_ms(const struct stepcg *cg, enum note note);
int64_t notes_latest_ms(const struct stepcg *cg, enum note note);
bool notes_is_renewed(const struct stepcg *cg, enum note note);

/* Whether every step of its job on this node has the note. */
bool notes_all_steps_have(const struct stepcg *cg, enum note note);

void notes_write_hold(const struct stepcg *cg, const struct hold_time *time);
struct hold_time notes_read_hold(const struct stepcg *cg);

/* Whether anything of the step has been frozen for a storm, or is about to be.
 */
bool notes_has_hold(const struct stepcg *cg);

/* What the janitor has found stuck, in words that anyone may read; or "". */
void notes_write_stuck(const struct stepcg *cg, const char *words);
struct text notes_read_stuck(const struct stepcg *cg);

void notes_write_listener(const struct stepcg *cg,
			  const struct listener *listener);

/* Whether the job's step of that name, such as "batch", has one. */
bool notes_read_listener(const struct stepcg *cg, const char *step,
			 struct listener *listener);

#endif
