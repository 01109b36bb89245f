/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The life of a step as the janitor sees it: a state machine that is one pure
 * function, life_decide(). It reads no file and no clock.
 *
 * A step gets a "turn" whenever something wakes it. turn.c brings the step's
 * facts up to date, and then calls life_decide() and carries out the action,
 * again and again until no action is due. An action changes the facts. Only
 * life_decide() chooses the state.
 *
 * doc/internals/janitor.md draws the states. To have the janitor do something
 * new, follow the example of ACTION_LOG_EVIDENCE:
 *
 * 1. Add an action below, at its place in the order.
 * 2. Say in is_due() when it is due.
 * 3. If it is due at a certain time, add that time to next_turn_ms(), or for a
 *    report on survivors to next_report_ms(). Otherwise nothing wakes the step.
 * 4. Carry it out in turn.c.
 * 5. An action that stays due is done again in every turn. To have it done only
 *    once, let it set a fact that is_due() tests. Facts are lost when the
 *    janitor restarts, unless a note keeps them. For that, follow the example
 *    of ACTION_NOTE_DRAINED. Its note is read only after a SIGKILL, so read a
 *    note that is needed earlier in history_read_notes().
 */
#ifndef CGROUP2X_JANITOR_STEPS_LIFE_H
#define CGROUP2X_JANITOR_STEPS_LIFE_H

#include "common/cgroup/stuck.h"

enum step_state {
	/* Its cgroup has been noticed, and has not been read yet. */
	STEP_NEW,
	/* Its job is not known to be over. */
	STEP_RUNNING,
	/* Its job is over, and has KillWait to exit by itself. */
	STEP_ENDING,
	/* It has had SIGKILL, and no survivor is known. */
	STEP_KILLED,
	/*
	 * It has survivors. Their timeout is not over, or no look has seen them
	 * again since it ended.
	 */
	STEP_RESISTING,
	/* The timeout is over. The record waits a moment for evidence. */
	STEP_OVERDUE,
	/* It is on record as unkillable. Slurm may yet drain the node. */
	STEP_UNKILLABLE,
	/* Slurm has not drained the node for it, so the janitor has to. */
	STEP_MUST_DRAIN,
	/*
	 * The node has been seen drained or failing since the step's timeout
	 * ended, for whatever reason. The janitor does not drain the node for
	 * the step again.
	 */
	STEP_DRAINED,
	/* It is empty and its slurmstepd is dead, but its cgroups are left. */
	STEP_ABANDONED,
	/* It has no cgroup any more. */
	STEP_GONE,
};

/*
 * A turn does the due actions in this order, and none of them twice. An action
 * that falls due after its place in the order has been passed waits for the
 * next turn.
 */
enum step_action {
	ACTION_NONE,
	/*
	 * Let go of what a storm holds, since slurmstepd cannot any more. This
	 * must stay first. Beside another proctrack plugin, no later action is
	 * done.
	 */
	ACTION_RELEASE_HOLDS,
	/* Keep the job's end in a note, for the next janitor. */
	ACTION_NOTE_JOB_OVER,
	/* Remove the memory.high that keeps slurmstepd from ending the step. */
	ACTION_LIFT_THROTTLE,
	/* Send SIGCONT and SIGTERM. */
	ACTION_TERMINATE,
	/* Send SIGKILL to the job's processes and to slurmstepd's helpers. */
	ACTION_KILL_HELPERS_TOO,
	/* Send SIGKILL to the job's processes. */
	ACTION_KILL,
	/* Let an earlier run's survivors count as those of the later run. */
	ACTION_HAND_OVER,
	/* Look for survivors. */
	ACTION_LOOK,
	/* The survivors have gone: record how long they took. */
	ACTION_RECORD_EXIT,
	/* Log the first evidence, well before the timeout. */
	ACTION_LOG_EVIDENCE,
	/* Take the words for the node's reason from newer evidence. */
	ACTION_RENEW_SUMMARY,
	/* Log the evidence as overdue, and record the step as unkillable. */
	ACTION_RECORD,
	/* Have a child process collect evidence. */
	ACTION_ASK_FOR_EVIDENCE,
	/* Like ACTION_RECORD, with only what can be had at once. */
	ACTION_RECORD_BRIEFLY,
	/* Make the reason that the node is to have if it is drained. */
	ACTION_PREPARE_REASON,
	/* Keep what the look has found in notes. */
	ACTION_NOTE_FINDINGS,
	/* Keep in a note that the node has been drained for the step. */
	ACTION_NOTE_DRAINED,
	/* Run UnkillableStepProgram, since slurmstepd has not. */
	ACTION_RUN_PROGRAM,
	/* Remove the step's cgroups. */
	ACTION_REMOVE,
	/* An earlier run's survivors have gone: stop following that run. */
	ACTION_END_EARLIER_RUN,
	/* Watch for the exit of a slurmstepd whose timer may yet fire. */
	ACTION_AWAIT_STEPD,
	ACTION_COUNT,
};

/* A requeued job can come back to the same path, and even the same cgroup. */
enum cgroup_tenure {
	CGROUP_OWN, /* the cgroup at the step's path is the step's */
	CGROUP_TAKEN_OVER, /* a later run has it, with this run's survivors */
	CGROUP_LOST, /* it has been removed, or has nothing of this run */
};

enum finding {
	FOUND_UNKNOWN, /* no look has been made, or the last proved nothing */
	FOUND_SURVIVORS,
	FOUND_NOTHING,
};

/* What ACTION_LOOK has found. */
struct survivor_facts {
	enum finding finding; /* what the latest look found */
	/*
	 * How many looks have found survivors. ACTION_RECORD_EXIT and
	 * ACTION_HAND_OVER reset it.
	 */
	uint32_t sightings;
	int64_t seen_ms; /* the time of the latest sighting */
	/* Whether there are fewer than when progress was last measured. */
	bool are_fewer;
	/* Whether a dead slurmstepd has left helpers, or may have. */
	bool may_have_helpers;
};

enum evidence_status {
	EVIDENCE_NONE,
	EVIDENCE_NEW, /* it has come, and no action has used it yet */
	EVIDENCE_USED,
};

/* Evidence is what the survivors wait for. A child process collects it. */
struct evidence_facts {
	int64_t asked_ms; /* the time of the latest request */
	bool is_awaited; /* that request has had no answer yet */
	/* The rest is about the evidence at hand, which may be older. */
	enum evidence_status status;
	int64_t taken_ms; /* when it was asked for */
	bool names_a_survivor; /* the thread that it blames is still there */
	bool miscounts; /* the number of survivors has changed since */
};

/* What the janitor has said and done about the step's survivors. */
struct report_facts {
	/* Whether ACTION_LOG_EVIDENCE has been done. This is never reset. */
	bool logged_early;
	/* Whether they were logged as overdue. Their exit resets this. */
	bool logged_overdue;
	/* Whether any janitor has recorded them as unkillable. */
	bool recorded;
	bool has_reason; /* ACTION_PREPARE_REASON has made one */
	bool drained; /* the node has been seen drained for the step */
	/*
	 * Whether ACTION_RUN_PROGRAM has been done. This is also set for an
	 * earlier run whose note says that it has drained the node.
	 */
	bool ran_program;
	int64_t program_ms; /* when anybody started UnkillableStepProgram */
};

/* Start from {0}. */
struct step_facts {
	enum cgroup_tenure cgroup;
	struct step_history history;
	struct survivor_facts survivors;
	struct evidence_facts evidence;
	struct report_facts report;
	int64_t state_ms; /* when the step entered its state */
	int64_t next_kill_ms; /* when the janitor's SIGKILL is to be repeated */
	bool later_run_is_killed; /* only for CGROUP_TAKEN_OVER */

	/* These three are about the node. */
	bool has_other_proctrack; /* ProctrackType is not proctrack/cgroup2x */
	bool site_has_program; /* UnkillableStepProgram is set now */
	int64_t node_out_ms; /* when it was last seen drained or failing */

	/* These two are about the present turn. */
	enum step_action last_action;
	bool has_looked;
};

struct life_decision {
	enum step_state state;
	int64_t state_ms; /* when the step entered that state */
	enum step_action action; /* the next to carry out; or ACTION_NONE */
	int64_t next_turn_ms; /* with ACTION_NONE: a later time, or NEVER_MS */
};

/* now_ms is the start of the turn, and is the same in all of a turn's calls. */
struct life_decision life_decide(enum step_state state,
				 const struct step_facts *facts,
				 int64_t now_ms);

/* The name in the debug log. */
const char *life_state_name(enum step_state state);

/* True from STEP_RESISTING to STEP_DRAINED. */
bool life_has_survivors(enum step_state state);

/* True from STEP_UNKILLABLE to STEP_DRAINED. */
bool life_is_unkillable(enum step_state state);

/* Whether the node has been seen drained for the step, with no note of that. */
bool life_has_unnoted_drain(enum step_state state,
			    const struct step_facts *facts);

#endif
