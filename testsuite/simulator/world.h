/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One node and its controller, on a made-up clock. The janitor is the real one.
 * All else is a model, and knows the truth that the janitor has to work out.
 */
#ifndef CGROUP2X_SIMULATOR_WORLD_H
#define CGROUP2X_SIMULATOR_WORLD_H

#include "janitor/slurm/controller.h"
#include "common/settings/node_config.h"
#include "common/util/clock.h"
#include "unit/support/cred_file.h"

#ifndef JOBS
#define JOBS 3
#define RUNS_MAX 64
#define STEPS_MAX 128
#endif
#ifndef ACTIONS_MAX
#define ACTIONS_MAX 32
#define MESSAGES_MAX 256
#endif
#define FIRST_JOB_ID 17
#define ADMIN_REASON "bad dimm"
#define LAUNCH_MS 50
#define CALLS_MAX 64
#define SCOPE "/system.slice/slurmstepd.scope"

/* What a seed chooses for a step, and for the job that it starts. */
enum trait {
	TRAPS_SIGTERM = 1 << 0,
	HAS_CHILD = 1 << 1,
	CHILD_IS_UNKILLABLE = 1 << 2, /* until the action's span is over */
	CHILD_NEVER_DIES = 1 << 3,
	LAUNCH_HANGS = 1 << 4, /* for the action's span */
	STEPD_HANGS = 1 << 5, /* for good */
	SCRIPT_IS_ELSEWHERE = 1 << 6,
	IS_REQUEUED = 1 << 7, /* when its node fails */
};

enum action_kind {
	SUBMIT,
	SRUN,
	SRUN_AND_CANCEL,
	CANCEL,
	REQUEUE,
	SEND_SIGTERM,
	EXIT_TASK,
	ADMIN_DRAINS,
	ADMIN_RESUMES,
	/* The rest are faults. */
	KILL_STEPD,
	STOP_STEPD,
	RESTART_SLURMD,
	CRASH_SLURMD,
	COLD_START_SLURMD,
	SET_NODE_DOWN,
	REBOOT_NODE,
	STOP_CONTROLLER,
	COLD_START_CONTROLLER,
	SET_CLOCK,
	BREAK_SPOOL,
	LOSE_MESSAGES,
	DELAY_MESSAGES,
	RESTART_JANITOR,
	STALL_JANITOR,
	ACTION_KINDS,
};

struct action {
	int64_t at_ms; /* from the history's start */
	enum action_kind kind;
	int job;
	unsigned int traits; /* or any other choice that the kind needs */
	int64_t span_ms;
};

struct history {
	uint64_t seed;
	enum cred_layout release;
	struct step_timeouts timeouts;
	int64_t cred_expire_ms;
	bool has_old_notes; /* those of release 0.2.0 */
	bool preempts; /* the janitor, between any two files that it opens */
	/* No fault hinders the janitor, so its times are checked. */
	bool is_calm;
	/* The kernel does not list a process that is stuck in its exit. */
	bool hides_exits;
	int64_t open_cost_us; /* of each file that the janitor opens */
	size_t count;
	struct action actions[ACTIONS_MAX];
};

/* One allocation of a job. */
struct run {
	uint32_t job_id;
	uint32_t number;
	uint64_t sluid;
	int64_t start_s; /* on the controller's clock */
	/* For the controller, or for slurmd; 0 while it runs. */
	int64_t ended_ms;
	bool has_script_here;
	bool is_troubled; /* so that a question about it is in order */
	int sruns;
};

enum process_role {
	STEPD,
	TASK,
	CHILD,
	ROLES,
};

struct process {
	struct step *step;
	pid_t pid;
	bool is_alive;
	bool is_killed;
	int64_t unkillable_until_ms;
};

struct step {
	struct run *run;
	char name[16];
	char path[96];
	unsigned int traits;
	struct process processes[ROLES];
	int64_t created_ms;
	int64_t launched_ms; /* until then slurmd takes it for starting */
	int64_t stopped_until_ms; /* its slurmstepd */
	int64_t timer_ms; /* Slurm's kill timer, or 0 */
	bool is_reported_launched;
	bool is_replaced; /* a later run has taken its cgroup */
	bool must_term; /* requests that slurmstepd has yet to read */
	bool must_kill;
	bool is_waiting;

	int64_t term_ms; /* the SIGTERM that was delivered for its end, or 0 */
	bool slurm_has_killed;
	bool end_was_saved; /* cred_state has shown a revocation that ends it */
	int64_t end_saved_ms; /* and since when */
	int64_t sigkill_ms; /* the first, from anybody */
	int64_t janitor_kill_ms; /* the janitor's latest */
	int janitor_kills;
	bool has_seen_drain; /* while it had a survivor */
	bool was_stuck; /* at the last check */
	bool has_sent_drain;
	bool was_drained_for;
	bool was_stopped;
	bool timer_is_late; /* slurmstepd was stopped when it was due */
};

enum message_kind {
	LAUNCH,
	TERMINATE,
	ABORT,
};

/* From the controller, or srun, to slurmd. */
struct message {
	enum message_kind kind;
	struct run *run;
	int64_t sent_ms;
	int64_t sent_s;
	int64_t due_ms;
	int srun; /* its number, or -1 for the script */
	unsigned int traits;
	int64_t span_ms;
};

/* Each fault lasts until its time. */
struct faults {
	int64_t slurmd_away_ms;
	int64_t controller_away_ms;
	int64_t spool_broken_ms;
	int64_t messages_lost_ms;
	int64_t messages_late_ms;
	int64_t janitor_stalled_ms;
};

struct world {
	const struct history *history;
	uint64_t random;
	bool is_traced;
	int64_t start_ms;
	int64_t now_ms;
	int64_t next_ms; /* the earliest time that a model has asked for */
	int64_t node_clock_ms; /* what each wall clock is ahead of now_ms */
	int64_t controller_clock_ms;
	struct faults until;
	size_t next_action;
	struct run runs[RUNS_MAX];
	size_t run_count;
	struct step steps[STEPS_MAX];
	size_t step_count;
	struct text failure;
};

extern struct world world;

#define FOR_EACH_STEP(name)                      \
	for (struct step * (name) = world.steps; \
	     (name) < world.steps + world.step_count; (name)++)

/* world.c */
int64_t pick(int64_t least, int64_t most);
void trace(const char *format, ...) PRINTF_LIKE(1, 2);
void violate(const char *format, ...) PRINTF_LIKE(1, 2);

/* Whether the time has come. If not, the models run again when it has. */
bool is_due(int64_t time_ms);

/* Let the models, and the janitor if asked, work until then. */
void world_run(int64_t until_ms, bool with_janitor);

/* Play a whole history. Returns the promise that it broke, or NULL. */
const char *world_play(const struct history *history, bool is_traced);

/* history.c */
struct history history_draw(uint64_t seed);
void history_print(const struct history *history);
void history_act(const struct action *action);

/* kernel.c */
void kernel_boot(void);
void kernel_halt(void);
void kernel_act(void);
bool cgroup_exists(const struct step *step);
void cgroup_make(const struct step *step);
void cgroup_remove(const struct step *step);
bool cgroup_is_empty(const struct step *step); /* but for slurmstepds */
void process_start(struct step *step, enum process_role role);
void process_update(const struct process *process);
void process_signal(struct process *process, int signal);
void process_exit(struct process *process);

/* slurmstepd.c */
void stepd_launch(const struct message *message);
void stepd_act(struct step *step);
bool stepd_is_alive(const struct step *step);

/* slurmd.c */
void slurmd_reset(void);
void slurmd_send(struct message message);
void slurmd_stop(int64_t span_ms, bool saves, bool starts_cold);
void slurmd_act(void);
bool slurmd_is_up(void);

/* controller.c */
void controller_reset(void);
void controller_forget_jobs(void);
void controller_submit(const struct action *action);
void controller_srun(const struct action *action);
void controller_end_job(int job, bool requeue);
void controller_fail_node(void);
void controller_admin(bool drains);
void controller_act(void);
struct run *controller_running(uint32_t job_id);
bool controller_node_is_drained(void);
const char *controller_node_reason(void);

/* What the node tells it. False if it has to be told again. */
bool controller_hear_script_end(const struct run *run);
bool controller_hear_epilog(const struct run *run);
bool controller_hear_registration(void);

/* Slurm's timer sends its drain just once. */
void controller_hear_unkillable(void);

/* host.c */
void host_reset(void);
void host_start_janitor(void);
void host_stop_janitor(void);
void host_act(void);
void host_attend(void);
void host_maybe_preempt(void);

/* For the controller's side of a call. 0, or the error that the caller gets. */
int host_reach_controller(bool *is_heard);

/* checks.c */
void checks_reset(void);
void check_signal(const struct process *process, int signal);
void check_question(uint32_t job_id);
void check_node_call(void);
void check_janitor_start(void);
void check_admin_drain(bool is_set);
void check_node_read(void);
void check_overwrite(bool by_janitor);
void check_undrain(void);
void check_nothing_is_left(void);
void check_calls(void);
bool step_may_be_left(const struct step *step);
bool admin_drain_must_stay(void);

/* deadlines.c */
void deadlines_reset(void);
void deadlines_note_drain(bool by_slurm, bool was_in_service);
void deadlines_note_admin(void);
void deadlines_note_late_timer(void);
void check_janitors_drain(void);
void check_deadlines(void);

#endif
