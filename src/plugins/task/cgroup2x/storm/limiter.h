/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The storm limiter. It deals with a step that has OOM kills over and over, as
 * when a script restarts a command that is killed every time. This header is
 * the way into storm/, and doc/internals/storms.md gives the rules and their
 * reasons.
 *
 * The words that this folder uses:
 *
 *   round       The kills of one shortage. A kill opens a new round if its
 *               victim was started after the last round opened. Ten workers
 *               that die together are one round, and ten retries are ten.
 *   member      A process that existed when the latest round opened.
 *   storm       More than OomStormRounds rounds within OomStormWindow.
 *   watch       The time in which the step's processes are followed. It begins
 *               after a few rounds, and ends when the kills have stopped.
 *   scan        One listing of the step's processes during the watch.
 *   child       A process that has started during the watch.
 *   attempt     A child that its parent waits for, with the rest of its
 *               pipeline. It has "failed" if it was OOM-killed, or if it had a
 *               kill and then exited with an error.
 *   parent      The process that starts attempts, such as a shell.
 *   doubt       An attempt that had a kill, such as of a process below it, and
 *               whose exit status was not seen. It may or may not have failed.
 *               An attempt that was the victim itself has surely failed.
 *   retry loop  A parent whose attempts are the same command, and fail. The
 *               loop is "proved" after OomStormRounds failures in a row, and
 *               any sign of progress ends it.
 *   hold        Keeping a thread or a process in a frozen cgroup. To end a hold
 *               is to "let go". As a rule only a parent is held, and only while
 *               it is asleep in its wait.
 *   gap         The least time from the start of a failed attempt until its
 *               parent is let go. It doubles with each wait.
 *   throttle    OomStormAction=throttle. It looks for no loops, but holds every
 *               new process while the step has too many rounds.
 *   farm        A step that runs many independent tasks, a few of which run out
 *               of memory. It can have as many rounds as a storm, but it does
 *               real work between them.
 *   paid        Under escalate, a step saves up its work, which is its CPU time
 *               outside the kernel less a share of the time inside it. A round
 *               is "paid" for if STORM_ROUND_PRICE_US can be taken from those
 *               savings. Paid rounds end a step only if they are the failures
 *               of one retry loop, so a farm is spared. See rule.c.
 *
 * The other actions are backoff, which slows retry loops; escalate, which also
 * ends a step whose storm goes on; kill, which ends the step at the first
 * storm; and warn.
 *
 * The files:
 *
 *   limiter.c   Counts rounds, starts and ends the watch, times the scans, and
 *               decides when the user is told.
 *   round.c     Whether a kill opens a round.
 *   rule.c      Whether the rounds are a storm, and whether it ends the step.
 *   retries.c   The state of each parent: when it is frozen and let go.
 *   children.c  Collects the facts about each child.
 *   command.c   Whether two children are the same command.
 *   loop.c      Judges an attempt from those facts, and proves a loop.
 *   waiter.c    Whether a parent can be held without harm.
 *   throttle.c  The scan under throttle, in place of retries.c.
 *   holder.c    The list of holds, and the thread that ends them.
 *   sruns.c     Tells a batch step of kills in the steps of its sruns.
 *   report.c    The messages and the records.
 *
 * All of this runs on the monitor's thread, or in one of Slurm's hooks if that
 * thread has stopped or never started. Reading a process of the job can block.
 * So holder.c has a second thread, which lets go when a hold runs out or a
 * signal arrives.
 */
#ifndef CGROUP2X_TASK_STORM_LIMITER_H
#define CGROUP2X_TASK_STORM_LIMITER_H

#include "common/proc/proc.h"
#include "plugins/task/cgroup2x/step.h"
#include "plugins/task/cgroup2x/storm/round.h"
#include "plugins/task/cgroup2x/storm/rule.h"
#include "plugins/task/cgroup2x/storm/sruns.h"

#define NAMED_VICTIMS_MAX 64

/* The OOM kills of one reading of the counters. */
struct kill_reading {
	uint64_t kills;
	/* The victims that the kernel log has named, as far as they fit. */
	struct named_victim {
		pid_t pid;
		char name[PROC_NAME_SIZE];
	} victims[NAMED_VICTIMS_MAX];
	size_t victim_count;
	bool are_own; /* see blame_is_own() */
};

struct limiter {
	struct step *step;
	struct storm_rule rule;
	struct storm history;
	struct storm_watch *watch; /* NULL except during a watch */

	struct sruns sruns;
	bool has_announced_kill; /* see sruns_announce_kill() */
	int64_t srun_kill_ms; /* the latest kill in a step of an srun, or 0 */

	struct pidlist members; /* the latest round's members, sorted */
	struct round_count count;
	uint64_t gone; /* members found gone before this reading */
	int64_t read_ms; /* when the counters were last read */

	/*
	 * Gives POLLPRI when the step is suspended or resumed. It is negative
	 * before the first round, once we have ended the step, and on v1.
	 */
	int suspend_fd;
	bool is_suspended;
	int64_t idle_ms; /* time spent suspended, or delayed by a hold */
	int64_t idle_since_ms; /* when idle_ms last grew; 0 unless idle */

	struct storm_verdict verdict; /* the latest that found a storm */
	uint32_t storm_rounds; /* how many verdicts have found one */
	/*
	 * Whether the user has been told of a storm, of a hold, and of the
	 * step's end. Each is told only once.
	 */
	bool told_start;
	bool told_hold;
	bool told_end;
};

/*
 * limiter must be zeroed before it is opened. Call limiter_finish() before
 * closing it.
 */
void limiter_open(struct limiter *limiter, struct step *step);
void limiter_close(struct limiter *limiter);

/*
 * Fill an empty list with the processes that have lately been seen in the step,
 * in order of pid. A victim that has been reaped can be recognised by this.
 */
void limiter_list_known(const struct limiter *limiter, struct pidlist *known);

/*
 * Call limiter_before_reading() just before each reading of the counters. Call
 * limiter_after_reading() after the reading, even if that showed no kill.
 * now_ms is when the reading began. limiter_after_reading() may end the step,
 * and can block on a process that is stuck in exec.
 */
void limiter_before_reading(struct limiter *limiter);
void limiter_after_reading(struct limiter *limiter,
			   const struct kill_reading *reading, int64_t now_ms);

/* When to read the counters even if nothing happens, or NEVER_MS. */
int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms);

/*
 * Scan the step's processes if a scan is due, and hold or let go. Call this at
 * the time that limiter_next_scan_ms() gives, and when limiter_exit_fd() or
 * sruns.fds[0] is readable. It can block.
 *
 * kills is the kernel's counter at the last reading. may_allocate is false
 * while the job is so near its limit that a scan could cause a kill. Holds are
 * then only renewed or ended, as they are while the step is suspended.
 */
void limiter_scan(struct limiter *limiter, uint64_t kills, bool may_allocate);

/* When the next scan is due. NEVER_MS except during a watch. */
int64_t limiter_next_scan_ms(const struct limiter *limiter);

/*
 * A descriptor that is readable when a child in a retry loop has exited. It may
 * be negative, and can change with each call of the functions above.
 */
int limiter_exit_fd(const struct limiter *limiter);

/*
 * End the watch and all holds, and make the reports that have been put off.
 * More rounds can start a new watch afterwards.
 */
void limiter_finish(struct limiter *limiter);

#endif
