/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The times at which things fall due at the end of a step. Each is a pure
 * function of the step's history, and is NEVER_MS until the history brings it
 * about. life.c decides by them. doc/internals/janitor.md has worked examples.
 *
 * "Slurm's timer" is the thread in slurmstepd that drains the node with "Kill
 * task failed" when UnkillableStepTimeout is over.
 */
#ifndef CGROUP2X_JANITOR_STEPS_TIMELINE_H
#define CGROUP2X_JANITOR_STEPS_TIMELINE_H

#include "common/cgroup/stuck.h"

/* When the janitor sends SIGTERM, to a step that has had none for its end. */
int64_t timeline_term_ms(const struct step_history *history);

/* From when the janitor sends SIGKILL to the job's processes. */
int64_t timeline_kill_ms(const struct step_history *history);

/* The first time, from now_ms on, at which it may kill the helpers too. */
int64_t timeline_helpers_ms(const struct step_history *history, int64_t now_ms);

/*
 * How long the janitor waits after a SIGKILL before it looks for survivors.
 * This is a span.
 */
int64_t timeline_quiet_span_ms(const struct step_timeouts *timeouts);

/* From when it looks for survivors. */
int64_t timeline_look_ms(const struct step_history *history);

/* When the survivors' UnkillableStepTimeout is over. */
int64_t timeline_deadline_ms(const struct step_history *history);

/* From when the reason must be ready, because Slurm's timer may fire. */
int64_t timeline_reason_ms(const struct step_history *history);

/* From when the janitor drains the node for survivors, if Slurm has not. */
int64_t timeline_drain_ms(const struct step_history *history);

/* From when it is clear that no slurmstepd will remove the step's cgroups. */
int64_t timeline_abandoned_ms(const struct step_history *history);

/*
 * The times at which Slurm's timer may fire, and overwrite the node's reason.
 * slurmstepd can start it at the first SIGKILL, at the start of the wait, and
 * at the end of the job's KillWait. All are NEVER_MS once slurmstepd has gone.
 */
#define SLURM_TIMERS 3
void timeline_slurm_timers_ms(const struct step_history *history,
			      int64_t timers_ms[SLURM_TIMERS]);

#endif
