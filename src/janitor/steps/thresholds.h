/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers of a step's end, as the janitor sees it: the kill timeline,
 * and the evidence about survivors. doc/internals/janitor.md has the timeline.
 */
#ifndef CGROUP2X_JANITOR_STEPS_THRESHOLDS_H
#define CGROUP2X_JANITOR_STEPS_THRESHOLDS_H

#include <stdint.h>

/*
 * Slurm kills UnkillableStepProgram after this long, and the janitor does the
 * same. The number is fixed in Slurm's source.
 */
#define PROGRAM_LIMIT_MS 300000

/*
 * The janitor sends SIGKILL this long after KillWait is over. A healthy
 * slurmstepd has sent its own by then.
 */
#define KILL_DELAY_MS 2000

/*
 * While slurmstepd lives, the janitor drains the node this long after the
 * timeout. That gives Slurm's timer the first chance, even if it is late.
 */
#define DRAIN_LEAD_MS 5000

/*
 * For this long after Slurm's timer has fired, UnkillableStepProgram may be
 * running and Slurm's drain may be still to come. It is the program's limit and
 * a margin.
 */
#define PROGRAM_WATCH_MS (PROGRAM_LIMIT_MS + 10000)

/*
 * A blocked thread of slurmstepd counts as a survivor only if it has not run
 * between two looks this far apart. A turn or a look that has failed is also
 * repeated after this long.
 */
#define SECOND_LOOK_MS 1500

/*
 * Two readings of a process's start time can differ by this much, because /proc
 * gives it in ticks and on another clock. Only a slurmstepd that is younger by
 * more than this counts as a new one.
 */
#define BIRTH_SLACK_MS 100

/*
 * The first evidence is collected this long after SIGKILL. That is early enough
 * to explain a slow exit that is over well before the timeout. It is collected
 * at half of the timeout instead if that is sooner, or if the survivors are
 * getting fewer.
 */
#define FIRST_EVIDENCE_MS 5000

/*
 * The shortest pause between two tries to collect or to record evidence. It is
 * short because evidence that is due should still come before the drain.
 */
#define EVIDENCE_RETRY_MS 400

/*
 * Evidence is collected again this long before the timeout, so that it is ready
 * for the record.
 */
#define EVIDENCE_LEAD_MS 3000

/*
 * Evidence that will be no older than this at the timeout is fresh enough for
 * the record, and is not collected again.
 */
#define EVIDENCE_FRESH_MS 10000

/*
 * If evidence is missing at the timeout, the record waits this long for it and
 * then goes without stacks. That is less than DRAIN_LEAD_MS.
 */
#define EVIDENCE_WAIT_MS 2000

/*
 * A cgroup that is populated but lists no thread counts as having survivors
 * only after this long. After an ordinary exit, it stays like that for far
 * less.
 */
#define UNLISTED_SETTLE_MS 100

/*
 * A step's memory use must fall by this much to count as progress. The kernel
 * charges memory in batches, so a smaller fall means nothing.
 */
#define PROGRESS_FREED_BYTES (UINT64_C(1) << 20)

#endif
