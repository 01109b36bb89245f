/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers for blaming OOM kills and for naming their victims. */
#ifndef CGROUP2X_TASK_OOM_THRESHOLDS_H
#define CGROUP2X_TASK_OOM_THRESHOLDS_H

/*
 * A shortage can explain a kill for this long. The kernel prints its report
 * before it kills, which on a serial console takes seconds.
 */
#define SHORTAGE_LIFE_MS 10000

/*
 * The search for the victims of one reading waits at most this long, for their
 * records in the kernel log and for their exits. Both lag behind the counter,
 * as a rule by less than this.
 */
#define VICTIM_WAIT_MS 200

/*
 * The search waits this long for records that are surely the step's. Only then
 * does it settle for doubtful ones, which could be another job's.
 */
#define VICTIM_DOUBT_MS 20

/*
 * A doubtful record is dropped if a later one follows by more than this. Kills
 * that far apart do not belong to one reading of the counter.
 */
#define VICTIM_SAME_TIME_MS 1000

/*
 * Victims are collected in groups of at most this many, which are kept on the
 * stack. The report of each takes the memory of the others in its group into
 * account.
 */
#define VICTIMS_AT_ONCE 16

#endif
