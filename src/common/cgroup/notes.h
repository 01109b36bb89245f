/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What slurmstepd, the janitor and the command tell each other about a step.
 * Notes are extended attributes of its cgroup: they need no disk, only root
 * can read or write them, and they go when the cgroup goes.
 */
#ifndef CGROUP2X_CGROUP_NOTES_H
#define CGROUP2X_CGROUP_NOTES_H

#include "common/cgroup/step.h"

struct step_owner {
	uint32_t job_id;
	uid_t uid;
	pid_t stepd;
	uint64_t stepd_start_ticks;
	int64_t created_ms;
	char user[64];
};

/* Things that happen to a step once. */
enum note {
	NOTE_TERM, /* Slurm sent SIGTERM */
	NOTE_KILL, /* somebody on our side sent SIGKILL */
	NOTE_WAIT, /* the tasks are over and the wait has begun */
	NOTE_EMPTY, /* the wait has found the step empty */
	NOTE_PROGRAM, /* UnkillableStepProgram was started */
	NOTE_REPORTED, /* the step is on record as unkillable */
	NOTE_DRAINED, /* the node has been drained for it */
	NOTE_COUNT,
};

/* Take the cgroup for this process, wiping the notes of an earlier run. */
int notes_claim(const struct stepcg *cg, uint32_t job_id, uid_t uid,
		const char *user);

/* -ENODATA for a step that the stock plugin started. */
int notes_read_owner(const struct stepcg *cg, struct step_owner *owner);

/* Whether that very slurmstepd is still running. */
bool notes_owner_lives(const struct step_owner *owner);

/* Note the present time. -EEXIST if somebody was first. */
int notes_mark(const struct stepcg *cg, enum note note);

/* When it happened, on the monotonic clock, or 0 if it has not. */
int64_t notes_time_ms(const struct stepcg *cg, enum note note);

#endif
