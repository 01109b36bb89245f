/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of the janitor's loop, of its start and of its retries. */
#ifndef CGROUP2X_JANITOR_THRESHOLDS_H
#define CGROUP2X_JANITOR_THRESHOLDS_H

/*
 * Where no event can wake the janitor, it looks again this often. That costs
 * next to nothing, and is short beside KillWait and UnkillableStepTimeout.
 */
#define JANITOR_POLL_MS 10000

/*
 * After this much work on steps or on leftovers, the janitor breaks off to do
 * whatever else is due. The reads around Slurm's timer must not be much later
 * than planned.
 */
#define JANITOR_SLICE_MS 100

/*
 * The nice value of the janitor, and of its calls about the node's state. The
 * kernel gives it about 30 times the CPU share of one of slurmd's threads.
 */
#define JANITOR_NICE (-15)

/*
 * Before Slurm 23.11, the janitor asks slurmd at each wake-up whether it has
 * been reconfigured. It waits this long for the reply and then goes on, so that
 * a hung slurmd does not stop it.
 */
#define JANITOR_REPLY_WAIT_MS 1000

/*
 * The time limit for loading Slurm's library and slurm.conf at the start. They
 * load in far less, unless their file system hangs.
 */
#define LIBRARY_LOAD_MS 5000

/*
 * The first pause before a failed call is repeated. A controller that is being
 * restarted is back in about this time. Each later pause is twice as long.
 */
#define RETRY_FIRST_MS 1000

/*
 * The longest pause between two tries of something that is not urgent: a
 * question about a job, the resume of a node that is held, or a run of
 * EventProgram.
 */
#define RETRY_CAP_MS 300000

#endif
