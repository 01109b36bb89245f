/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The signal that a job asks for before its memory runs out. */
#include "plugins/task/cgroup2x/memory_signal/watch.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "common/cgroup/kill.h"
#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/cgroup/stepd.h"
#include "common/proc/proc.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/memory_signal/thresholds.h"

/* A message names at most this many of the processes that get the signal. */
#define CATCHERS_NAMED 3

/*
 * Whether the process is a program that starts others. These programs pass a
 * signal on, die of it, or give it a meaning of their own.
 */
static bool is_launcher(const struct proc_status *status)
{
	static const char *const names[] = {
		"srun",
		"mpirun",
		"mpiexec",
		"mpiexec.hydra",
		"hydra_pmi_proxy",
		"mpirun.openmpi",
		"mpiexec.openmpi",
		"mpirun.mpich",
		"mpiexec.mpich",
		"orterun",
		"orted",
		"prterun",
		"prte",
		"prted",
		"torchrun",
		"pt_elastic",
		"xargs",
		"parallel",
		"make",
		"gmake",
		"timeout",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(status->name, names[i]))
			return true;
	return false;
}

/*
 * The parent of the processes that a signal for the step goes to. That is
 * slurmstepd, whose children are the tasks. With SignalChildrenProcesses every
 * process gets the signal, and this returns 0.
 */
static pid_t receivers_parent(const struct step *step)
{
	return step->config->signals_children ? 0 : step->cg->stepd;
}

/* Whether a signal for the step would reach a launcher on this node. */
static bool would_reach_launcher(const struct step *step)
{
	const pid_t parent = receivers_parent(step);
	scoped_pidlist struct pidlist list = { 0 };
	struct proc_status status;

	stepcg_processes(step->cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++)
		if (proc_status_read(list.pids[i], &status) == 0 &&
		    (!parent || status.parent == parent) &&
		    is_launcher(&status))
			return true;
	return false;
}

/*
 * When bash is interactive or has an EXIT trap, it catches every fatal signal,
 * only to clean up and die of it. Such a bash is known by its handler for
 * SIGVTALRM. Only the start of the program's name is compared, because the
 * kernel appends " (deleted)" once bash has been upgraded.
 */
static bool is_bash_that_catches_all(int proc_fd,
				     const struct proc_status *status)
{
	char program[PATH_MAX] = "";

	return (status->caught & SIGNAL_BIT(SIGVTALRM)) &&
	       readlinkat(proc_fd, "exe", program, sizeof(program) - 1) >= 0 &&
	       text_starts(strrchr(program, '/'), "/bash");
}

/*
 * Whether the process is the step's, and has a handler that is meant for this
 * signal. A launcher's handler is not. This fills in status.
 */
static bool catches_signal(const struct stepcg *cg, int proc_fd, int number,
			   struct proc_status *status)
{
	if (number <= 0 || proc_status_at(proc_fd, status) < 0)
		return false;
	return (status->caught & SIGNAL_BIT(number)) && !is_launcher(status) &&
	       stepcg_holds(cg, proc_fd) > 0 &&
	       !is_bash_that_catches_all(proc_fd, status);
}

/* Add the names and pids of the processes that handle the signal. */
static void add_catchers_names(const struct stepcg *cg, int number,
			       struct text *names)
{
	scoped_pidlist struct pidlist list = { 0 };
	size_t count = 0;

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++) {
		scoped_close int proc_fd = proc_open(list.pids[i]);
		struct proc_status status;

		if (catches_signal(cg, proc_fd, number, &status) &&
		    count++ < CATCHERS_NAMED)
			text_add(names, "%s%s (pid %d)", count > 1 ? ", " : "",
				 status.name, status.tgid);
	}
	if (count > CATCHERS_NAMED)
		text_add(names, " and %zu more", count - CATCHERS_NAMED);
}

static void send_to_catchers(const struct stepcg *cg, int number)
{
	scoped_pidlist struct pidlist list = { 0 };

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < list.count; i++) {
		scoped_close int proc_fd = proc_open(list.pids[i]);
		struct proc_status status;

		if (catches_signal(cg, proc_fd, number, &status))
			pidfd_signal(proc_fd, status.tgid, number);
	}
}

struct memory_level {
	bool is_step; /* false if the figures are the job's */
	uint64_t held_bytes;
	uint64_t limit_bytes;
};

/* Read the memory of the step, or of its job, and compare it with the limit. */
static bool is_over_threshold(const struct step *step, bool is_step,
			      struct memory_level *reading)
{
	const struct stepcg *cg = step->cg;
	int dir_fd = is_step ? cg->memory_fd : cg->job_memory_fd;

	*reading =
		(struct memory_level){ is_step, memory_held_bytes(cg, dir_fd),
				       memory_binding_limit(cg, dir_fd) };
	return memory_signal_is_due(&step->memory_signal, reading->held_bytes,
				    reading->limit_bytes);
}

/*
 * Whether the step or its job has passed the threshold. The job counts only if
 * this step has seen it below the threshold before. A step that starts in a
 * full job has no handler yet, and may be the very one that saves the job's
 * work.
 */
static bool has_passed(struct memory_watch *watch, const struct step *step,
		       struct memory_level *reading)
{
	if (is_over_threshold(step, true, reading))
		return true;
	if (is_over_threshold(step, false, reading))
		return watch->saw_job_below;
	watch->saw_job_below = true;
	return false;
}

/* Report the signal. whom names its receivers, or is NULL if it has none. */
static void report_signal(const struct step *step,
			  const struct memory_level *reading, const char *whom)
{
	const struct memory_signal *wanted = &step->memory_signal;
	struct json_object *event =
		event_create("memory_signal", &step->source);
	const struct word id = reading->is_step ?
				       event_step_word(&step->source) :
				       event_job_word(&step->source);
	struct text text = { 0 };

	text_add(&text,
		 "%s %s holds %s on %s that cannot be reclaimed, over %u%% of "
		 "its limit of %s.",
		 reading->is_step ? "step" : "job", id.str,
		 size_word(reading->held_bytes).str, step->source.node,
		 wanted->percent, size_word(reading->limit_bytes).str);
	if (whom && !step_enforces(step))
		text_add(&text,
			 " Signal %s would have been sent to %s, but "
			 "Enforce=no.",
			 wanted->name, whom);
	else if (whom)
		text_add(&text, " Signal %s is sent to %s.", wanted->name,
			 whom);
	else
		text_add(&text,
			 " No process is known to have a handler for signal "
			 "%s, so it is not sent.",
			 wanted->name);
	field_set_text(event, "action",
		       !whom		   ? "" :
		       step_enforces(step) ? "sent" :
					     "would_send");
	field_set_text(event, "signal", wanted->name);
	field_set_number(event, "percent", wanted->percent);
	field_set_number(event, "held_bytes", reading->held_bytes);
	field_set_number(event, "limit_bytes", reading->limit_bytes);
	field_set_flag(event, "batch_only", wanted->batch_only);
	report_incident(step->reporter, event, text.str);
}

/*
 * Signal only the processes on this node that have a handler. This is for a
 * step with a shell or a launcher, in which the signal would kill other
 * processes.
 *
 * Returns false if only the job is over its threshold and this step has no
 * handler. Nothing is said then, and the next reading tries again.
 */
static bool deliver_to_catchers(const struct step *step,
				const struct memory_level *reading)
{
	const int number = step->memory_signal.number;
	struct text whom = { 0 };

	add_catchers_names(step->cg, number, &whom);
	if (!whom.length && !reading->is_step)
		return false;
	if (whom.length && step_spans_nodes(step))
		text_add(&whom, ", on this node alone");
	report_signal(step, reading, whom.length ? whom.str : NULL);
	if (step_enforces(step))
		send_to_catchers(step->cg, number);
	return true;
}

/*
 * Signal the batch shell directly, unless another step of the job has done so.
 * Returns false if the batch step is not found on this node.
 */
static bool deliver_to_batch_shell(const struct step *step,
				   const struct memory_level *reading)
{
	scoped_stepcg struct stepcg *batch = NULL;
	const char *path = step->cg->path;
	char location[PATH_MAX];
	struct step_owner owner;

	snprintf(location, sizeof(location), "%.*s/step_batch",
		 (int)(strrchr(path, '/') - path), path);
	if (stepcg_open(&batch, &step->config->layout, location) < 0)
		return false;
	if (!strcmp(location, path))
		batch->stepd = step->cg->stepd;
	else if (notes_read_owner(batch, &owner) == 0)
		batch->stepd = stepd_find(batch, &owner).pid;
	if (!batch->stepd)
		return false;
	if (notes_mark(batch, MARK_WARNED) != -EEXIST) {
		report_signal(step, reading, "the batch shell");
		if (step_enforces(step))
			stepcg_signal(batch, step->memory_signal.number,
				      batch->stepd);
	}
	return true;
}

/* Signal the step's tasks on this node, unless they have had the signal. */
static void send_to_tasks(const struct step *step)
{
	if (notes_mark(step->cg, MARK_WARNED) != -EEXIST)
		stepcg_signal(step->cg, step->memory_signal.number,
			      receivers_parent(step));
}

/*
 * Have Slurm send the signal. This blocks, so it runs on a thread of its own if
 * one can be started. If the call fails, a signal for the tasks is at least
 * sent on this node.
 */
static void relay(void *data)
{
	const struct step *step = data;
	const char *failure = step->relay_signal(step);
	struct text text = { 0 };

	if (!failure)
		return;
	text_add(&text, "signal %s has not reached %s: %s",
		 step->memory_signal.name,
		 step->memory_signal.batch_only ? "a batch shell" :
						  "the other nodes",
		 failure);
	report_user(step->reporter, text.str);
	report_log(step->reporter, REPORT_INFO, "%s", text.str);
	if (!step->memory_signal.batch_only)
		send_to_tasks(step);
}

/*
 * Send the signal in one of these ways:
 *
 * - A signal for the batch shell goes to it directly if the shell is on this
 *   node, and otherwise through Slurm.
 * - In a step that runs a shell or a launcher, the signal goes only to the
 *   processes on this node that have a handler.
 * - Any other step's tasks get it directly if the step has one node, and
 *   through Slurm if it has several.
 *
 * Returns false if the next reading is to try again.
 */
static bool deliver(struct step *step, const struct memory_level *reading)
{
	bool batch_only = step->memory_signal.batch_only;
	struct async_call *call = NULL;

	if (batch_only && deliver_to_batch_shell(step, reading))
		return true;
	if (!batch_only && (step->is_shell || would_reach_launcher(step)))
		return deliver_to_catchers(step, reading);
	report_signal(step, reading,
		      batch_only ? "the batch shell" : "its tasks");
	if (!step_enforces(step))
		return true;
	if (!batch_only && !step_spans_nodes(step))
		send_to_tasks(step);
	else if (async_call_start(&call, relay, NULL, step) < 0)
		relay(step);
	async_call_drop(call);
	return true;
}

void memory_watch_check(struct memory_watch *watch, struct step *step)
{
	int64_t now_ms = clock_now_ms();
	struct memory_level reading;

	if (now_ms < memory_watch_next_ms(watch, step))
		return;
	watch->next_ms = now_ms + MEMORY_SIGNAL_POLL_MS;
	watch->is_done = notes_mark_ms(step->cg, MARK_WARNED) ||
			 notes_read_kill(step->cg).first_ms;
	if (watch->is_done || !has_passed(watch, step, &reading))
		return;
	if (!watch->first_over_ms)
		watch->first_over_ms = now_ms;
	/*
	 * Let the step's earlier nodes go first. If one of them sends the
	 * signal meanwhile, proctrack/cgroup2x sets MARK_WARNED on this node.
	 */
	if (now_ms >= watch->first_over_ms + step->call_delay_ms)
		watch->is_done = deliver(step, &reading);
}

int64_t memory_watch_next_ms(const struct memory_watch *watch,
			     const struct step *step)
{
	return step->memory_signal.number && !watch->is_done && !step->ended ?
		       watch->next_ms :
		       NEVER_MS;
}
