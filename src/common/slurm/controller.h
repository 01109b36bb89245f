/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Calls to the controller. Each can block for minutes, and reads state that
 * slurmd frees as it exits, so slurmd makes them through util/child_call.h.
 */
#ifndef CGROUP2X_SLURM_CONTROLLER_H
#define CGROUP2X_SLURM_CONTROLLER_H

#include "common/policy/comment.h"
#include "common/policy/drain.h"

/* What the controller says of a job. */
struct job_view {
	uint32_t job_id; /* 0 if it knows of none */
	bool over; /* completing, ended, requeued, or no longer on this node */
	uint32_t run; /* 1 until it is requeued */
};

enum node_change {
	NODE_DRAIN,
	NODE_FAIL,
	NODE_UNDRAIN,
};

/* By job_id or, if that is 0, by the SLUID of one of its runs. */
int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view);

/* Set the job's AdminComment, unless policy/comment.h says to leave it. */
int controller_comment_job(uint32_t job_id, enum comment_kind kind,
			   const char *sentence);

/* The controller says which job has the script that this job belongs to. */
int controller_signal_batch_shell(uint32_t job_id, int signal);

int controller_view_node(const char *node, struct drain_view *view);

int controller_change_node(const char *node, enum node_change change,
			   const char *reason);

/* Their errors are Slurm's codes, negated, which include the C library's. */
const char *controller_error(int rc);

#endif
