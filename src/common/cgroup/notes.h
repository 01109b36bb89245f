/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Notes: what slurmstepd, the janitor and the command tell each other about a
 * step. A note is an extended attribute of the step's cgroup. So it needs no
 * disk, only root can read or write it, and it goes when the cgroup goes.
 * Writing a note wakes the janitor.
 *
 * Times are milliseconds on the monotonic clock. A time is 0 if the thing has
 * not happened, or if its note cannot be read.
 */
#ifndef CGROUP2X_CGROUP_NOTES_H
#define CGROUP2X_CGROUP_NOTES_H

#include "common/cgroup/stepcg.h"
#include "common/report/event.h"

/* Whose step this is. proctrack writes these notes at the launch. */

/* What slurm.conf said when the step was launched. */
struct step_timeouts {
	int64_t kill_wait_ms; /* KillWait */
	int64_t timeout_ms; /* UnkillableStepTimeout */
	bool has_program; /* whether UnkillableStepProgram is set */
	/* True if the step's slurmstepd runs Prolog and Epilog. */
	bool epilog_in_job;
};

struct step_owner {
	uint32_t job_id;
	uid_t uid;
	pid_t stepd;
	/* This tells slurmstepd from a later process that has the same pid. */
	uint64_t stepd_start_ticks;
	int64_t created_ms;
	bool has_timeouts; /* false in the first format of this note */
	struct step_timeouts timeouts;
	/* Which run of the job this is, from 1; 0 if Slurm does not say. */
	uint32_t run;
	/* The SLUID, Slurm's unique id for that run. It is 0 before 25.11. */
	uint64_t sluid;
};

/*
 * Make the calling process the owner of the cgroup. This fills in the owner's
 * pid and times by itself, and calls notes_clear_last_run().
 */
int notes_claim(const struct stepcg *cg, const struct step_owner *owner,
		const struct event_source *names);

/*
 * A requeued job can reuse a cgroup. This removes the notes that describe the
 * last run. The earlier_run_note stays, and so do the owner, the user's name
 * and the labels.
 */
void notes_clear_last_run(const struct stepcg *cg);

/*
 * Returns -ENODATA if the cgroup has no owner, as when the stock plugin made
 * it. In a cgroup that the stock plugin has reused, this can give the owner of
 * an earlier run.
 */
int notes_read_owner(const struct stepcg *cg, struct step_owner *owner);

/*
 * Fill in the user's name and the job's labels. If the step has no owner, the
 * name becomes "" and the labels are left as they are.
 */
void notes_read_names(const struct stepcg *cg, struct event_source *names);

/*
 * The owner's created_ms, for the cgroup at this absolute path. It takes one
 * system call. Returns 0 if there is no owner, or a negative errno.
 */
int64_t notes_claimed_ms(const char *location);

/*
 * Fill in the labels that are missing, from the job's batch and extern steps on
 * this node. Only those steps get these labels from a source that the job
 * cannot forge.
 */
void notes_add_job_labels(const struct stepcg *cg, struct job_labels *labels);

/*
 * The stock plugin claims nothing, so a cgroup that it reuses still has our
 * notes of an earlier run. This removes those that are older than time_ms.
 *
 * A note that holds no time stays, since the task plugin may have written it
 * for the present run. The owner stays too.
 */
void notes_clear_before(const struct stepcg *cg, int64_t time_ms);

/* Marks: notes that hold nothing but the time at which something happened. */

enum mark {
	MARK_WAIT, /* the tasks are over, and slurmstepd's wait has begun */
	MARK_EMPTY, /* that wait has found the step empty */
	MARK_PROGRAM, /* UnkillableStepProgram has been started */
	MARK_REPORTED, /* the janitor has made the step's unkillable record */
	MARK_DRAINED, /* the janitor has seen the node drained for the step */
	MARK_JOB_OVER, /* the janitor has learned that the job is over */
	MARK_WARNED, /* the step has had its CGROUP2X_MEMORY_SIGNAL */
	MARK_COUNT,
};

/* The first writer of a mark wins. Later ones get -EEXIST. */
int notes_mark(const struct stepcg *cg, enum mark mark);
int notes_mark_at(const struct stepcg *cg, enum mark mark, int64_t time_ms);

/* The time in a mark, or 0 if the step does not have it. */
int64_t notes_mark_ms(const struct stepcg *cg, enum mark mark);

/*
 * Whether all of the job's steps on this node have the mark. False if a step
 * cannot be read.
 */
bool notes_all_steps_have(const struct stepcg *cg, enum mark mark);

/* Signals. */

struct signal_note {
	int64_t first_ms;
	int64_t latest_ms; /* the same as first_ms, if there was only one */
};

/* Note that slurmstepd or the janitor has just sent SIGTERM to the step. */
void notes_add_sigterm(const struct stepcg *cg);
struct signal_note notes_read_sigterm(const struct stepcg *cg);

/* Note that proctrack has just signalled a step that has a hold_note. */
void notes_add_signal(const struct stepcg *cg);
struct signal_note notes_read_signal(const struct stepcg *cg);

struct kill_note {
	/* When slurmstepd or the janitor was first about to send SIGKILL. */
	int64_t first_ms;
	/*
	 * When the janitor had sent SIGKILL, if that was the first one to reach
	 * the processes that were left. For example, slurmstepd's SIGKILL
	 * spares a task epilog.
	 */
	int64_t janitor_ms;
};

/* Set first_ms to the present time, unless the step has this note already. */
void notes_mark_kill(const struct stepcg *cg);
void notes_write_kill(const struct stepcg *cg, const struct kill_note *note);
struct kill_note notes_read_kill(const struct stepcg *cg);

/* The time from which the step's survivors have been resisting SIGKILL. */
int64_t kill_note_latest_ms(struct kill_note note);

/*
 * The janitor has killed slurmstepd's helpers, when nothing else was left of
 * the step. If the janitor died in between, only began_ms is set.
 */
struct helpers_note {
	int64_t began_ms;
	int64_t ended_ms;
};

void notes_write_helpers(const struct stepcg *cg,
			 const struct helpers_note *note);
struct helpers_note notes_read_helpers(const struct stepcg *cg);

/*
 * A requeued job has reused this cgroup, while processes of its last run were
 * still in it. The janitor removes the note when they have gone.
 */
struct earlier_run_note {
	int64_t killed_ms; /* when those processes got SIGKILL */
	int64_t drained_ms; /* when it was noted that they drained the node */
};

/* Make this note from the last run's notes. Call it before notes_claim(). */
void notes_inherit(const struct stepcg *cg);
void notes_write_earlier_run(const struct stepcg *cg,
			     const struct earlier_run_note *note);
struct earlier_run_note notes_read_earlier_run(const struct stepcg *cg);
void notes_clear_earlier_run(const struct stepcg *cg);

/* Storms. The monitor writes these notes. */

/* For how long storms have held any process of the step. */
struct hold_note {
	int64_t past_ms; /* the length of all the holds that are over */
	int64_t since_ms; /* the start of the hold that is going on, or 0 */
};

void notes_write_hold(const struct stepcg *cg, const struct hold_note *note);
struct hold_note notes_read_hold(const struct stepcg *cg);

/* Whether the step has a hold_note, which it has from before its first hold. */
bool notes_has_hold(const struct stepcg *cg);

/*
 * The pipe on which the monitor of a batch or interactive step listens. Another
 * step of the job writes its id there at its first OOM kill.
 */
struct listener_note {
	pid_t pid;
	int fd;
	uint64_t inode;
};

void notes_write_listener(const struct stepcg *cg,
			  const struct listener_note *note);

/*
 * Read the listener_note of another step of the job, such as "batch". Returns
 * false if that step has none.
 */
bool notes_read_listener(const struct stepcg *cg, const char *step,
			 struct listener_note *note);

/*
 * What the janitor has found stuck, in words that anyone may read; or "".
 * proctrack passes them on to the job's owner.
 */
void notes_write_stuck(const struct stepcg *cg, const char *words);
struct text notes_read_stuck(const struct stepcg *cg);

#endif
