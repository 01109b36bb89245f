/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every tuned number, with its reason. A name ends in its unit, or is a count.
 * The sizes of buffers stand with the buffers, defaults in settings/settings.c.
 */
#ifndef CGROUP2X_THRESHOLDS_H
#define CGROUP2X_THRESHOLDS_H

#include <stdint.h>

/* Slurm's own. */

/* slurmd allows a job this long after SIGTERM, even if KillWait is less. */
#define KILL_WAIT_MIN_MS 5000
/* Slurm kills UnkillableStepProgram after this long. */
#define PROGRAM_LIMIT_MS 300000

/* The end of a step. */

/* Repeated kills start this far apart, which is time enough for most exits, */
#define KILL_FIRST_INTERVAL_MS 125
/* and end up as far apart as stock's. */
#define KILL_INTERVAL_CAP_MS 32000
/* The first kills go by process, which is cheaper for thousands that die. */
#define CHEAP_KILLS 3
/* A policy's SIGKILL spares a core dump, so it is repeated this often. */
#define KILL_REPEAT_MS 10000
/* Without cgroup.events the wait polls, from 1 ms apart up to this. */
#define WAIT_POLL_CAP_MS 16
/* The wait then sleeps on a pidfd, which shows no move to another cgroup. */
#define WAIT_PIDFD_MS 1000
/* What the wait's last kill has hit gets this long to finish dying. */
#define WAIT_LAST_LOOK_MS 100
/* The wait outlasts Slurm's timer, which fires up to a second late. */
#define WAIT_OUTLAST_MS 2000
/* --wait-for-children, for a task that gives no descriptor to sleep on. */
#define CHILDREN_POLL_MS 100
/* A cgroup is busy until its last task has left the CPU: 127 ms in all. */
#define REMOVE_RETRIES 7
/* A write to a freezer can fail for want of memory, or meet another's. */
#define FREEZER_TRIES 3
/* A thread of slurmstepd that has not run in this time keeps its cgroups. */
#define SELF_LOOK_MS 100
/* slurmstepd gets this long past KillWait to send SIGKILL itself. */
#define KILL_LEAD_MS 2000
/* A signal that goes through the controller reaches every node in less. */
#define SPREAD_MS 5000
/* Slurm's timer gets this long past the timeout to drain the node itself. */
#define DRAIN_LEAD_MS 5000
/* Slurm's timer starts before slurmstepd notes its kill, by up to this. */
#define TIMER_EARLY_MS 1000
/* Slurm's timer drains only after the program, which may take its limit. */
#define PROGRAM_WATCH_MS (PROGRAM_LIMIT_MS + 10000)
/* A healthy step is empty sooner after SIGKILL, and is not looked at. */
#define SLOW_EXIT_MS 2000
/* Progress, and a thread that does not run, take two looks this far apart. */
#define SECOND_LOOK_MS 1500
/* Slurm makes or removes a step's cgroups in less, with no slurmstepd there. */
#define SETTLE_MS 2000

/* The janitor. */

/* How often the janitor looks where the kernel gives no wake-up. */
#define JANITOR_POLL_MS 10000
/* After this much work on steps, the janitor attends to its other timers first.
 */
#define JANITOR_TURN_MS 100
/* In init(), slurmd has yet to load its plugins and end its forerunner. */
#define JANITOR_START_DELAY_MS 1000
/* slurmd's exit waits no longer for the janitor, which may be blocked. */
#define JANITOR_STOP_WAIT_MS 500
/* For slurmd to say whether it has been reconfigured, before Slurm 23.11. */
#define JANITOR_REPLY_WAIT_MS 1000
/* A janitor that has run for this long is started again as soon as at first. */
#define JANITOR_STEADY_MS 10000
/* One that keeps failing costs a line in the log this often. */
#define JANITOR_RESTART_CAP_MS 60000
/* About a thousand lines or records, for a destination that hangs. */
#define JANITOR_BUFFER_BYTES (1 << 20)
/* Slurm's library and its configuration load in less, unless their disk hangs.
 */
#define LIBRARY_LOAD_MS 5000
/* So many children of one kind may be stuck; each adds to the load average. */
#define STUCK_CHILDREN_MAX 4
/* Two readings of a process's birth differ by ticks and by clock. */
#define BIRTH_SLACK_MS 100
/* A launch waits this long for a clean-up of its job, which takes far less. */
#define LAUNCH_LOCK_WAIT_MS 5000
/* A program of the site's that has run this long is in no hurry. */
#define PROGRAM_POLL_MS 250

/* Evidence. */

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
/* A child that has read a step's stacks for this long is blocked on one. */
#define STACKS_BUDGET_MS 1500
/* It gets this much more for each thread, whose state it reads first. */
#define THREAD_STATE_MS 3
/* That is capped, so that a few huge steps cannot keep the others waiting. */
#define THREAD_STATES_MAX_MS 5000
/* It gets this much more to search /proc for threads that are not listed. */
#define UNLISTED_SEARCH_MS 5000
/* A cgroup stays populated for far less than this after an ordinary exit. */
#define UNLISTED_SETTLE_MS 100
/* A healthy server or daemon is seldom found with requests waiting this often,
 */
#define CONNECTION_LOOKS 4
/* this far apart. */
#define CONNECTION_LOOK_MS 20
/* An NFS server that has ended no request for so long does not answer. */
#define NFS_SILENT_S 1
/* So far up, a process is found that has not left its mount namespace. */
#define ANCESTORS_MAX 8
/* The kernel charges memory in batches, so a smaller fall means nothing. */
#define PROGRESS_FREED_BYTES (UINT64_C(1) << 20)
/* The kernel checks RLIMIT_CPU by ticks, and reports time by another count. */
#define CPU_LIMIT_SLACK_MS 80

/* Reading the node's state, around Slurm's timer. */

/* In case the next read is late. */
#define READ_BEFORE_MS 3000
/* A drain that is set after this read is overwritten unseen. */
#define READ_JUST_BEFORE_MS 800
/* The timer fires up to a second after the timeout. */
#define READ_AFTER_MS 1300
/* On a busy node it can be later. */
#define READ_LATE_MS 8000
/* Timers this close together share their reads and one write, */
#define TIMERS_JOIN_MS 5000
/* but the reason is not held back for longer than this. */
#define TIMERS_JOIN_MAX_MS 60000
/* A drain is ours to lift only if the node was read this shortly before. */
#define UNSEEN_MAX_MS 8000
/* The pace that keeps within that, given a controller that counts seconds. */
#define READ_CLOSELY_MS 5000
/* The pace while UnkillableStepProgram may be running, otherwise. */
#define READ_LOOSELY_MS 20000
/* Somebody else's reason is put back if it was seen this recently. */
#define FOREIGN_LIFE_MS 120000
/* A read that has lain around for longer is no ground for a write. */
#define READ_LIFE_MS 2000

/* A drain that has not healed is recorded again once a slow exit is over, */
#define REMIND_FIRST_MS 60000
/* once a file server has had time to fail over, */
#define REMIND_SECOND_MS 600000
/* and then at each multiple of this. */
#define REMIND_EVERY_MS 3600000

/* Calls to the controller that have to be repeated. */

/* A controller that restarts is back in about this. */
#define RETRY_FIRST_MS 1000
/* A drain is urgent. */
#define RETRY_DRAIN_CAP_MS 20000
/* A question about a job, or a resume of a node that is down, is not. */
#define RETRY_CAP_MS 300000
/* Longer than any call to a controller that answers at all. */
#define CHILD_LIMIT_S 300

/* The monitor. */

/* slurmstepd waits no longer for the monitor to catch up or to stop. */
#define MONITOR_WAIT_MS 1000
/* A step is short of memory for three thrash samples after a sign of that, */
#define SHORT_OF_MEMORY_MS 6000
/* and is looked at this often meanwhile. */
#define SHORTAGE_POLL_MS 1000
/* v1 tells of a shortage up to this long before the kill, and not again, */
#define KILL_DUE_MS 1000
/* so the counter is polled, fast enough to tell a victim from its retry. */
#define KILL_DUE_POLL_MS 5
/* A step that streams files reclaims without end. After so many wake-ups, */
#define RECLAIM_WAKES_MAX 25
/* it is looked at only this often. */
#define RECLAIM_POLL_MS 400
/* More than a huge page, which the job can take in one fault. */
#define HEADROOM_BYTES (UINT64_C(4) << 20)
/* A wait for that much leaves time to tell of a kill within a second. */
#define HEADROOM_WAIT_MS 600
/* A retry loop fills its memory again in a few times this. */
#define HEADROOM_POLL_CAP_MS 8
/*
 * How long a look then waits if a retry takes that margin away again. The two
 * waits together stay below MONITOR_WAIT_MS.
 */
#define HEADROOM_GATE_MS 300
/* The margin is looked at this often meanwhile. */
#define HEADROOM_GATE_POLL_MS 2
/* On a serial console, the kernel's report delays its kill by seconds. */
#define SHORTAGE_LIFE_MS 10000
/* The kernel log, and a victim's exit, lag behind the counter by less. */
#define VICTIM_WAIT_MS 200
/* After this, a log record that no other step can claim is taken for ours. */
#define VICTIM_DOUBT_MS 20
/* Log records further apart are not of one reading of the counter. */
#define VICTIM_SAME_TIME_MS 1000
/* So many victims of one reading are weighed against each other. */
#define VICTIMS_AT_ONCE 16

/* Storms of OOM kills. doc/storms.md has the measurements. */

/* The longest that a kill goes unseen: the wait for headroom. */
#define KILL_UNSEEN_MS HEADROOM_WAIT_MS
/* /proc gives a start time as a whole number of these. */
#define PROC_TICK_MS 10
/* The first gap between a retry loop's attempts. Each later one is doubled. */
#define STORM_GAP_FIRST_MS 1000
/* The longest gap, which allows about ten attempts in five minutes. */
#define STORM_GAP_CAP_MS 32000
/* Somebody at a terminal takes a longer wait for a hang. */
#define STORM_TERMINAL_GAP_MS 2000
/* A single OOM kill is common, and is no reason to watch a step's processes. */
#define ROUNDS_BEFORE_WATCH 2
/* An attempt that runs for this long ends its loop: that rate is slow enough.
 */
#define ATTEMPT_LONG_MS 10000
/* A child that ends sooner is a tool such as date, and no sign of progress. */
#define CHILD_TRIVIAL_MS 100
/* After so many attempts with a kill, a parent is frozen to read a status. */
#define DOUBTS_BEFORE_FREEZE 2
/* A parent that has had no attempt for this long is forgotten. */
#define LOOP_LIFE_MS (STORM_GAP_CAP_MS + ATTEMPT_LONG_MS)
/* Work is CPU time outside the kernel, less one part in this of that inside. */
#define STORM_KERNEL_SHARE 4
/* This much work pays for a round, which then does not count. */
#define STORM_ROUND_PRICE_US UINT64_C(1000000)
/* Enough for a run of bad inputs, and little head start for a retry loop. */
#define STORM_SAVINGS_MAX_US (32 * STORM_ROUND_PRICE_US)
/* A retry loop shows within this many rounds, so only then is a storm told of
 * as not slowed. */
#define STORM_UNHELD_ROUNDS 8
/* The line waits for up to this many rounds while a loop is being proved. */
#define STORM_PROVING_ROUNDS 30
/* A watched step's processes are listed this often. */
#define RETRY_SCAN_MS 25
/* They are listed this often just after a kill, when a retry is most likely. */
#define RETRY_SCAN_MIN_MS 1
/* A scan that takes more CPU time than this is made that much more seldom. */
#define RETRY_SCAN_COST_US 1000
/* After a scan the monitor rests for at least this many times its CPU time. */
#define RETRY_SCAN_REST 3
/* Under throttle, a scan finds the parents of this many new processes. */
#define THROTTLE_PARENTS_MAX 16
/* A thread that is not frozen in this time after its move is let go. */
#define FREEZE_WAIT_MS 100
/*
 * A parent is let go if the monitor has not renewed its hold for this long.
 * That is longer than the monitor's waits for headroom and for a victim
 * together.
 */
#define HOLD_LEASE_MS 1500
/* A signal, or the exit of another child, ends a hold within this. */
#define HOLD_POLL_MS 250
/* To look for such a signal in more processes would cost too much. */
#define HOLD_POLLED_MAX 128
/* On v1 nothing tells of a resume, which restarts the window's clock. */
#define SUSPENDED_POLL_MS 1000

/* Thrashing. doc/thrashing.md has the measurements. */

/* The kernel adds up a cgroup's statistics this often. */
#define THRASH_SAMPLE_MS 2000
/* After a longer gap between samples, nobody knows when the faults were. */
#define THRASH_GAP_MS (INT64_C(5) * THRASH_SAMPLE_MS)
/* A third of what the slowest disk that was measured gives. */
#define THRASH_FAULTS_PER_SECOND 50
/* Between the most that thrashing steps did, and the least of the others. */
#define THRASH_WORK_PER_FAULT_US 1000
/* Half of the least stall of a thrashing step, on Linux 6.12 and 7.3. */
#define THRASH_STALL_PERCENT 10
#define THRASH_SMALL_STALL_PERCENT 4
/* A lull counts double, so a step that works a third of the time is spared. */
#define THRASH_LULL_WEIGHT 2
/* A step that is above its memory.high, and mostly stalled, is throttled. */
#define THROTTLE_STALL_PERCENT 50
/* A throttled thread is looked for among so many: looking takes memory. */
#define THROTTLE_THREADS_MAX 256

/* The signal before a kill, and the job's comment. */

/* A leak of 400 MiB a second then overshoots its threshold by 100 MiB. */
#define MEMORY_SIGNAL_POLL_MS 250
/* A step's first node has this long to reach the controller before the second,
 */
#define CALL_DELAY_FIRST_MS 400
/* and the others take their turns within this. */
#define CALL_DELAY_LAST_MS 1200
/* From an incident: a node's turn, and two calls to the controller. */
#define COMMENT_WAIT_MS 2000

/* What a job leaves. */

/* Time for an Epilog to clean up, and for atd to start what it was given. */
#define LEFTOVER_WAIT_MS 5000
/* Less is within the error of the kernel's counters, or a log on tmpfs. */
#define LEFTOVER_BYTES_MIN (UINT64_C(1) << 20)
/* Beyond so many entries of a kind, the ledger forgets the oldest. */
#define LEDGER_ENTRIES_MAX 256
/* Each search kills what was forked during the last. */
#define ESCAPE_SEARCHES 5
/* A dead FUSE mount refuses at once, and a hung one never answers. */
#define MOUNT_PROBE_MS 2000

/* Messages and records. */

/* So many lines show what is going on in a step, */
#define RATELIMIT_BURST 10
/* and after those, one in this time shows that it goes on. */
#define RATELIMIT_INTERVAL_MS INT64_C(10000)
/* About a megabyte for a destination that hangs. */
#define QUEUED_LINES_MAX 1024
/* A step's end waits no longer for such a destination. */
#define STEP_FLUSH_MS 500
/* A writer that holds the record's lock for longer is stopped or starved. */
#define RECORD_LOCK_TRIES 100
/* Time for EventProgram to make a few calls to a slow controller. */
#define EVENT_PROGRAM_LIMIT_MS 30000
/* So many of its runs may resist SIGKILL; each adds to the load average. */
#define STUCK_PROGRAMS_MAX 3
/* A block of the spool's disk each, for an EventProgram that hangs. */
#define QUEUED_RECORDS_MAX 1024
/* A record that is not whole after this long has lost its writer. */
#define DRAFT_LIFE_MS 600000

/* The command, which must return whatever hangs. */

/* For each of its two reads of configuration files. */
#define COMMAND_READ_MS 4000
/* For the stacks of one step, */
#define COMMAND_STEP_STACKS_MS 1000
/* and of all. */
#define COMMAND_ALL_STACKS_MS 4000
/* All of those and SETTLE_MS, with time to spare. */
#define COMMAND_LIMIT_MS 20000
/* A child that has answered and takes longer to exit has a stuck thread. */
#define COMMAND_EXIT_MS 1000

/* Anywhere. */

/* Our locks are held for a few system calls. */
#define LOCK_POLL_MS 5
/* A small process exits in about this. */
#define EXIT_POLL_MS 2
/* Enough for a call to the controller, and little to pin under mlockall. */
#define THREAD_STACK_BYTES ((size_t)512 * 1024)

/* A step above its memory.high is looked at so often for a throttled thread. */
#define THROTTLE_LOOKS 10
#define THROTTLE_LOOK_MS 20
/* A drain whose step is stuck has a record every hour. This allows for delay.
 */
#define DRAIN_SILENCE_MS (INT64_C(65) * 60 * 1000)
/* A reboot and a timeout take longer. Records of one moment are closer. */
#define DRAIN_REBOOT_MS 120000
/* An exit is soon after the timeout within this, or within the timeout again.
 */
#define SOON_AFTER_MS 120000

#endif
