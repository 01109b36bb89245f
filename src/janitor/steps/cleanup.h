/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The actions of life.h that signal a step or change its cgroups.
 *
 * A requeued job can launch a new run in the same cgroups at any moment. So
 * each of these tries to take the job's lock, which a launch holds too, and
 * then checks that the cgroups still belong to the run that has ended. If the
 * check fails, the cgroups are left alone. cleanup_note_job_over() and
 * cleanup_lift_throttle() also do nothing without the lock. The others can go
 * ahead without it: see is_still_ours().
 */
#ifndef CGROUP2X_JANITOR_CLEANUP_H
#define CGROUP2X_JANITOR_CLEANUP_H

#include "janitor/steps/tracked_step.h"

/*
 * slurmd forgets an ended job after some minutes. This note tells a janitor
 * that starts later than that.
 */
void cleanup_note_job_over(const struct turn *turn);

/*
 * slurmstepd shares its job's memory.high. Files in /dev/shm can keep a job
 * above that after its tasks have gone. The kernel then slows slurmstepd so
 * much that it cannot end the step. So this removes memory.high from a job that
 * is above it, once all of the job's steps have MARK_JOB_OVER. memory.max
 * stays.
 */
void cleanup_lift_throttle(const struct turn *turn);

/*
 * Send SIGCONT and SIGTERM, as for a cancel. This also resumes a suspended
 * step, and releases what a storm holds. KillWait counts from this SIGTERM, so
 * a second call puts off the SIGKILL.
 */
void cleanup_terminate(const struct turn *turn);

/*
 * Send SIGKILL, and set the time of the next. reach is REACH_JOB or
 * REACH_HELPERS_TOO. slurmstepd is spared, and so is a process that dumps core.
 */
void cleanup_kill(const struct turn *turn, enum stepcg_reach reach);

void cleanup_remove(const struct turn *turn);

#endif
