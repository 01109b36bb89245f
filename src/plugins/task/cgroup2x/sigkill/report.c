/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explaining a task that died of a SIGKILL from an unexpected sender. */
#include "plugins/task/cgroup2x/sigkill/report.h"

#include <sys/resource.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/util/clock.h"
#include "plugins/task/cgroup2x/monitor/monitor.h"
#include "plugins/task/cgroup2x/sigkill/thresholds.h"
#include "plugins/task/cgroup2x/sigkill/trace.h"

/* The CPU time of all the children that slurmstepd has reaped. */
static int64_t reaped_cpu_ms(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND_MS +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

void sigkill_report_init(struct step *step)
{
	step->start_ms = clock_now_ms();
	step->reaped_cpu_ms = reaped_cpu_ms();
}

void sigkill_report_note_limits(struct step *step, pid_t task)
{
	struct rlimit limit;

	if (prlimit(task, RLIMIT_CPU, NULL, &limit) == 0 &&
	    limit.rlim_max < INT32_MAX)
		step->cpu_limit_ms = (int64_t)limit.rlim_max * SECOND_MS;
}

static void add_sender(struct text *message, struct json_object *event,
		       const struct trace_kill *kill)
{
	if (kill->from_kernel) {
		text_add(message, " The kernel sent it.");
		field_set_flag(event, "sender_kernel", true);
		return;
	}
	text_add(message, " It was sent by %s (pid %d, uid ",
		 *kill->name ? kill->name : "a process", kill->pid);
	if (kill->has_uid) {
		text_add(message, "%u).", kill->uid);
		field_set_number(event, "sender_uid", kill->uid);
	} else {
		text_add(message, "unknown).");
	}
	field_set_text(event, "sender_command", kill->name);
	field_set_number(event, "sender_pid", (uint64_t)kill->pid);
}

/*
 * Add a sentence if a hard limit on CPU time may have caused the kill. limit_ms
 * is the limit that the task started with, or 0.
 *
 * A limit that the task set itself cannot be read after its death. Such a limit
 * is a whole number of seconds, so it is suggested if the task's CPU time was
 * very near to one.
 */
static void add_cpu_limit(struct text *message, struct json_object *event,
			  int64_t cpu_ms, int64_t limit_ms)
{
	int64_t whole_ms = (cpu_ms + SECOND_MS / 2) / SECOND_MS * SECOND_MS;

	if (limit_ms &&
	    cpu_ms >= limit_ms - MAX(CPU_LIMIT_SLACK_MS, limit_ms / 10)) {
		text_add(message,
			 " Its hard limit on CPU time (ulimit -t) is %s.",
			 span_word(limit_ms).str);
		field_set_number(event, "cpu_limit_ms", (uint64_t)limit_ms);
	} else if (whole_ms && llabs(cpu_ms - whole_ms) <= CPU_LIMIT_SLACK_MS) {
		text_add(message,
			 " If it set itself a hard limit on CPU time (ulimit "
			 "-t) of %s, that is why.",
			 span_word(whole_ms).str);
	}
}

/* The sender in a few words, for the job's comment. sender may be NULL. */
static const char *sender_name(const struct trace_kill *sender)
{
	if (!sender)
		return "an unknown sender";
	if (sender->from_kernel)
		return "the kernel";
	return *sender->name ? sender->name : "a process";
}

/* sender is NULL if no trace shows who sent the signal. */
static void explain(const struct step *step, const struct task_exit *task,
		    const struct trace_kill *sender, int64_t cpu_ms)
{
	const bool follows_kill = monitor_kills(step->monitor) > 0;
	struct json_object *event = event_create("sigkill", &step->source);
	uint64_t peak = memory_task_peak(step->cg, task->cgroup_id);
	struct text message = { 0 };

	text_add(&message,
		 "task %u (pid %d) of step %s died of SIGKILL on %s. %s, and "
		 "Slurm did not send it. The task had "
		 "used %s of CPU time",
		 task->rank, task->pid, event_step_word(&step->source).str,
		 step->source.node,
		 follows_kill ? "The kernel did not choose this process for "
				"its memory" :
				"No memory limit caused that",
		 span_word(cpu_ms).str);
	if (peak) {
		text_add(&message, " and at most %s of memory",
			 size_word(peak).str);
		field_set_number(event, "peak_bytes", peak);
	}
	text_add(&message, ".");
	field_set_number(event, "task", task->rank);
	field_set_number(event, "pid", (uint64_t)task->pid);
	field_set_number(event, "cpu_ms", (uint64_t)cpu_ms);
	if (sender)
		add_sender(&message, event, sender);
	else if (follows_kill)
		text_add(&message, " A wrapper such as Apptainer dies of the "
				   "signal that has killed its child.");
	else
		text_add(&message, " The job itself may have sent it, as "
				   "timeout -s KILL and kill -9 do. If not, "
				   "another process or the kernel did.");
	if (!sender || sender->from_kernel)
		add_cpu_limit(&message, event, cpu_ms, step->cpu_limit_ms);
	report_incident(step->reporter, event, message.str);
	if (follows_kill)
		return;
	job_comment_offer(step->comment, COMMENT_SIGKILL,
			  "task %u died of a SIGKILL from %s, and not of Slurm "
			  "or a memory limit",
			  task->rank, sender_name(sender));
}

void sigkill_report_task(struct step *step, const struct task_exit *task)
{
	int64_t before_ms = step->reaped_cpu_ms;
	enum was_victim was_victim;
	struct trace_kill sender;
	bool by_process;
	bool traced;

	step->reaped_cpu_ms = reaped_cpu_ms();
	if (!task->by_sigkill || task->by_slurm || step->ended ||
	    notes_read_kill(step->cg).first_ms)
		return;
	was_victim = monitor_was_victim(step->monitor, task->pid);
	if (was_victim == VICTIM_YES)
		return;
	traced = step->settings.value[SETTING_TRACE_KILLS] &&
		 trace_find_kill(task->pid, step->start_ms, &sender) == 0;
	by_process = traced && !sender.from_kernel;
	if (!blame_rules_out_oom(was_victim, by_process, traced && sender.oom))
		return;
	/*
	 * The stock proctrack plugin leaves no note of its SIGKILL. Only the
	 * sender's name then shows that the signal was Slurm's.
	 */
	if (by_process && text_starts(sender.name, "slurmstepd"))
		return;
	if (ratelimit_take(&step->sigkill_lines, clock_now_ms()))
		explain(step, task, traced ? &sender : NULL,
			step->reaped_cpu_ms - before_ms);
}
