/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * This slurmstepd's step, as the features of the task plugin see it, and the
 * ways in which they can end it. The struct has none of Slurm's types, so the
 * features can be tested without Slurm. step_hooks.c fills it in.
 *
 * The step is never freed, since a monitor that is stuck may wake up at any
 * time.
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

/* One task of the step on this node. */
struct step_task {
	pid_t pid;
	uint32_t cgroup_id; /* the N of its cgroup, task_N */
	uint32_t rank; /* its number among the tasks of all nodes */
};

struct step {
	/*
	 * These fields are fixed before the monitor is created. If the step has
	 * no cgroup, cg is NULL and only source is filled in.
	 */
	const struct stepcg *cg;
	const struct node_config *config;
	struct reporter *reporter;
	struct job_comment *comment; /* NULL unless JobComment=yes */
	struct settings settings; /* with the job's overrides */
	struct event_source source;
	const char *launcher; /* "sbatch", "salloc" or "srun" */
	struct request request; /* how the job asked for its memory */
	struct memory_signal memory_signal;
	bool is_extern;
	bool is_shell; /* true for a batch or an interactive step */
	bool has_terminal;
	/* True under Slurm's own OOMKillStep, even with Enforce=no. */
	bool has_oom_kill_step;
	/*
	 * The cap from PidsPerCpu, or 0. Under Enforce=no it is the cap that
	 * would have been set.
	 */
	uint64_t pids_cap;
	/*
	 * The time that the step gets to act on a signal: KillWait, but at
	 * least KILL_WAIT_MIN_MS.
	 */
	int64_t grace_ms;
	/*
	 * Have Slurm end the step on all of its nodes. With at_once that is by
	 * SIGKILL, and otherwise by SIGTERM first, as for a cancel. This does
	 * not block. It is NULL unless step_spans_nodes().
	 */
	void (*end_everywhere)(struct step *step, bool at_once);
	/*
	 * Have Slurm send the memory signal, to the step's tasks on all nodes
	 * or to the batch shell. This blocks. It returns NULL, or the reason
	 * why it has failed.
	 */
	const char *(*relay_signal)(const struct step *step);
	/*
	 * Whether Slurm has sent the step SIGTERM or SIGKILL. This is NULL
	 * beside proctrack/cgroup2x, which writes a note of each SIGTERM.
	 */
	bool (*has_had_sigterm)(const struct step *step);
	const void *record; /* the stepd_step_rec_t, for has_had_sigterm */
	void *slurm_id; /* the slurm_step_id_t, for calls to the controller */
	int64_t call_delay_ms; /* see step_call_delay_ms() */

	/*
	 * The tasks are fixed before the monitor starts. A batch, interactive
	 * or extern step lists none, since its tasks have no rank.
	 */
	struct step_task *tasks;
	size_t task_count;

	/*
	 * True if task/cgroup would miss any OOM kill from here on, so that
	 * Slurm is not told of one. It is set only under Enforce=no: see
	 * update_is_oom() in step_hooks.c.
	 */
	atomic_bool ignores_kills;
	/*
	 * True if ignores_kills has been set from the launch on, because memory
	 * is not constrained. task/cgroup then does not apply OOMKillStep at
	 * all.
	 */
	bool ignores_all_kills;

	/*
	 * The monitor writes these fields. Under Enforce=no a hook may call
	 * step_kill() too.
	 */
	atomic_bool ended; /* true after step_kill() or step_terminate() */
	int64_t kill_ms; /* when step_kill_when_due() is next due, or 0 */
	struct text last_kill; /* the last victim and its limit, in words */
	struct async_call *_Atomic termination; /* end_everywhere's call */

	/* Only the thread that is in one of Slurm's hooks uses the rest. */
	struct monitor *monitor; /* NULL if memory cannot be watched */
	struct text warning; /* for the user, once there is a stderr */
	uint32_t tasks_ended;
	bool started; /* true once the monitor's start has been tried */
	bool is_oom; /* whether Slurm is told that the step is out of memory */
	bool printed_oom_line;
	int64_t start_ms;
	int64_t reaped_cpu_ms; /* the CPU time of all reaped children */
	int64_t cpu_limit_ms; /* the hard limit that tasks start with, or 0 */
	struct ratelimit sigkill_lines;
};

/* Whether the step runs on more than one node. */
static inline bool step_spans_nodes(const struct step *step)
{
	return step->end_everywhere != NULL;
}

/* False under Enforce=no, where we only report what we would have done. */
bool step_enforces(const struct step *step);

/* Whether this node can hold a process of the step: see storm/limiter.h. */
bool step_can_hold(const struct step *step);

/*
 * Whether the first OOM kill ends the whole step, under Slurm's OOMKillStep or
 * an enforced OomPolicy=kill-step. That never applies to the extern step.
 * OOMKillStep counts here even under Enforce=no, where step_kill() is left to
 * update_is_oom() in step_hooks.c, and may never come.
 */
bool step_ends_at_first_kill(const struct step *step);

/*
 * End the step at once, with SIGKILL to its tasks on all nodes. After this or
 * step_terminate(), Slurm is told that the step was out of memory, even if it
 * has had no OOM kill.
 */
void step_kill(struct step *step);

/*
 * End the step as a cancel does. Its tasks get SIGTERM on all nodes, and
 * SIGKILL when the grace is over. This does nothing to a step that has been
 * ended already.
 */
void step_terminate(struct step *step);

/*
 * Send the SIGKILL that follows step_terminate() on this node, if step->kill_ms
 * has come. The monitor calls this each time that it wakes.
 */
void step_kill_when_due(struct step *step, int64_t now_ms);

/* Send SIGTERM on this node alone, to the processes that a cancel reaches. */
void step_send_sigterm(const struct step *step);

/*
 * Add a sentence such as "Ask for more, such as --mem=8G." It is about the
 * lower of the step's limit and the job's. named_bytes is the limit that the
 * message has named.
 */
void step_add_advice(const struct step *step, uint64_t named_bytes,
		     struct text *message);

/* Add a sentence that says what step_terminate() has done. */
void step_add_ending(const struct step *step, struct text *message);

/* Add a sentence on how the user can turn this setting's action to "warn". */
void step_add_opt_out(const struct step *step, struct text *message,
		      enum setting setting);

/*
 * How long a node of a step waits before it calls the controller. All nodes of
 * a step often have the same news at the same time. The first node calls at
 * once and the others take turns, so that most of them find the work done.
 */
int64_t step_call_delay_ms(uint32_t node_index, uint32_t nodes);

#endif
