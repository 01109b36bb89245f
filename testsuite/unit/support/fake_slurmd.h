/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A janitor on the fake step, with a made-up clock, list of jobs and
 * controller. Link this in the place of src/common/slurm.
 */
#ifndef CGROUP2X_UNIT_FAKE_SLURMD_H
#define CGROUP2X_UNIT_FAKE_SLURMD_H

#include "common/cgroup/notes.h"
#include "janitor/drain/rule.h"
#include "common/settings/node_config.h"
#include "fake_step.h"

/* In shared memory, since the janitor calls from a child process. */
struct fake_controller {
	struct drain_view node;
	int64_t reason_ms;
	atomic_bool hangs;
	bool is_down;
	bool refuses_writes;
	bool job_is_over;
	int job_queries;
	int reads;
	int drains;
	int resumes;
	int64_t first_drain_ms;
	/* Our reason on disk at the last drain. */
	char stored[DRAIN_REASON_SIZE];
};

struct fake_slurmd {
	struct node_config config;
	struct stepcg *cg;
	struct fake_controller *controller;
	struct fake_process *stepd;
	uint32_t run; /* of job 17 */
	int64_t due_ms; /* what the janitor last asked for */
};

extern struct fake_slurmd slurmd;

/* A started slurmd with AutoResume=yes, and an empty step that it launched. */
void slurmd_open(const struct step_timeouts *timeouts);

/* Fails the test if a thread or a descriptor is left. */
void slurmd_close(void);

void slurmd_stop(void);
void slurmd_start(void);

/* A new slurmstepd takes the cgroup. terms is NULL for release 0.1.0's note. */
void slurmd_launch(const struct step_timeouts *timeouts);

/* The same, but the janitor has yet to see it. */
void slurmd_claim(const struct step_timeouts *timeouts);

/* Save the list of jobs: without job 17, with it running, or revoked now. */
enum listing {
	UNLISTED,
	LISTED,
	REVOKED,
};
void slurmd_save(enum listing listing);

/* Let this much time pass, with the janitor at work if slurmd runs. */
void slurmd_run_for(int64_t span_ms);

/* One turn of the janitor, which may leave a call under way. */
void slurmd_attend(void);

/* As an administrator or Slurm's timer does. */
void controller_drain(const char *reason);

#endif
