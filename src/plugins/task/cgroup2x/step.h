/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * This slurmstepd's step, free of Slurm's types. It is never freed, since a
 * monitor that is stuck may wake up at any time.
 */
#ifndef CGROUP2X_TASK_STEP_H
#define CGROUP2X_TASK_STEP_H

#include <stdatomic.h>

#include "common/cgroup/stepcg.h"
#include "common/report/reporter.h"
#include "common/settings/memory_signal.h"
#include "common/settings/node_config.h"
#include "common/settings/settings.h"
#include "common/util/backoff.h"
#include "plugins/task/cgroup2x/comment/comment.h"
#include "plugins/task/cgroup2x/oom/request.h"

struct step_task {
	pid_t pid;
	uint32_t cgroup_id;
	uint32_t rank;
};

struct step {
	/* Fixed before the monitor is created. */
	const struct stepcg *cg;
	const struct node_config *config;
	struct reporter *reporter;
	struct job_comment *comment; /* NULL unless JobComment=yes */
	struct settings settings; /* with the job's overrides */
	struct event_source source;
	const char *launcher; /* the command that started the step */
	struct request request;
	struct memory_signal memory_signal;
	bool is_extern;
	bool is_shell; /* a batch or an interactive step */
	bool has_terminal;
	bool has_oom_kill_step; /* Slurm's own, which Enforce does not lift */
	uint64_t pids_cap; /* 0 if there is none */
	int64_t grace_ms; /* for a step to act on a signal, without a hold */
	/*
	 * Has Slurm end the step on all of its nodes, at once or as a cancel
	 * does. Does not block. NULL for a step that has one node.
	 */
	void (*end_everywhere)(struct step *step, bool at_once);
	/* Has Slurm carry the memory signal. Returns NULL, or why it has not.
	 */
	const char *(*relay_signal)(const struct step *step);
	/* NULL beside proctrack/cgroup2x, which leaves a note of a SIGTERM. */
	bool (*has_had_sigterm)(const struct step *step);
	const void *record; /* its stepd_step_rec_t, for that */
	void *slurm_id; /* its slurm_step_id_t, for those calls */
	int64_t call_delay_ms; /* how long this node lets the others call first
				*/

	/* Fixed before the monitor starts. Only those of srun have a rank. */
	struct step_task *tasks;
	size_t task_count;

	/* Under Enforce=no: stock would miss any kill from now on. */
	atomic_bool ignores_kills;

	/* Written by the monitor. */
	atomic_bool ended;
	int64_t kill_ms; /* when an ended step has had its KillWait, or 0 */
	struct text last_kill; /* the victim and the limit, for a comment */
	struct async_call *_Atomic termination; /* end_everywhere's call */

	/* Only for the thread that is in one of Slurm's hooks. */
	struct monitor *monitor;
	struct text warning; /* for the user, once there is a stderr */
	uint32_t tasks_ended;
	bool started;
	bool is_oom; /* as far as Slurm is told */
	bool printed_oom_line;
	int64_t start_ms;
	int64_t reaped_cpu_ms; /* of all that slurmstepd has reaped so far */
	int64_t cpu_limit_ms; /* the hard limit that tasks start with, or 0 */
	struct ratelimit sigkill_lines;
};

bool step_enforces(const struct step *step);

bool step_can_hold(const struct step *step);

/* Whether the first OOM kill does end the step. */
bool step_ends_at_first_kill(const struct step *step);

/* This and step_terminate() make the step out of memory, kills or none. */
void step_kill(struct step *step);

/* SIGTERM now, and SIGKILL from step_kill_when_due() once KillWait is over. */
void step_terminate(struct step *step);
void step_kill_when_due(struct step *step, int64_t now_ms);

/* SIGTERM on this node, to the processes that a cancel sends it to. */
void step_send_sigterm(const struct step *step);

/* Add how to ask for more, for the lower of the step's limit and the job's. */
void step_add_advice(const struct step *step, uint64_t named_bytes,
		     struct text *message);

/* Add what step_terminate() has done. */
void step_add_ending(const struct step *step, struct text *message);

/* Add how the user turns this setting's action down to a warning. */
void step_add_opt_out(const struct step *step, struct text *message,
		      enum setting setting);

/*
 * How long a node of a step waits before it tells the controller what all of
 * them may have to tell, so that most find it told.
 */
int64_t step_call_delay_ms(uint32_t node_index, uint32_t nodes);

#endif
