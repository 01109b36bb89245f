/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_JANITOR_STEPS_THRESHOLDS_H
#define CGROUP2X_JANITOR_STEPS_THRESHOLDS_H

#include <stdint.h>

/* Slurm kills UnkillableStepProgram after this long. */
#define PROGRAM_LIMIT_MS 300000

/* slurmstepd gets this long past KillWait to send SIGKILL itself. */
#define KILL_LEAD_MS 2000

/* Slurm's timer gets this long past the timeout to drain the node itself. */
#define DRAIN_LEAD_MS 5000

/* Slurm's timer drains only after the program, which may take its limit. */
#define PROGRAM_WATCH_MS (PROGRAM_LIMIT_MS + 10000)

/* Progress, and a thread that does not run, take two looks this far apart. */
#define SECOND_LOOK_MS 1500

/* Two readings of a process's birth differ by ticks and by clock. */
#define BIRTH_SLACK_MS 100

/* Early enough for the evidence of an exit that is only slow. */
#define FIRST_EVIDENCE_MS 5000

/* Evidence that is due and has not been had must still precede the drain. */
#define EVIDENCE_RETRY_MS 400

/* Evidence is taken again this long before the timeout, to be ready at it. */
#define EVIDENCE_LEAD_MS 3000

/* Evidence that will be no older than this at the timeout is not taken again.
 */
#define EVIDENCE_FRESH_MS 10000

/* A record waits this long for evidence that is missing, and then goes without
 * stacks. */
#define EVIDENCE_WAIT_MS 2000

/* A cgroup stays populated for far less than this after an ordinary exit. */
#define UNLISTED_SETTLE_MS 100

/* The kernel charges memory in batches, so a smaller fall means nothing. */
#define PROGRESS_FREED_BYTES (UINT64_C(1) << 20)

#endif
