/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explaining a task that died of a SIGKILL which was not Slurm's or ours. */
#include "plugins/task/cgroup2x/death.h"

#include <sys/resource.h>

#include "common/cgroup/memory.h"
#include "common/cgroup/notes.h"
#include "common/proc/trace.h"
#include "common/util/clock.h"

/* The kernel checks the limit by ticks, and reports time by another count. */
#define CPU_SLACK_MS 80

static int64_t reaped_cpu_ms(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND_MS +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

void coroner_init(struct coroner *coroner)
{
	coroner->start_ms = clock_now_ms();
	coroner->reaped_cpu_ms = reaped_cpu_ms();
}

void coroner_note_limits(struct coroner *coroner, pid_t task)
{
	struct rlimit limit;

	if (prlimit(task, RLIMIT_CPU, NULL, &limit) == 0 &&
	    limit.rlim_max < INT32_MAX)
		coroner->cpu_limit_ms = (int64_t)limit.rlim_max * SECOND_MS;
}

static void add_sender(struct text *message, struct json_object *event,
		       const struct trace_kill *kill)
{
	if (kill->from_kernel) {
		text_add(message, " The kernel sent it.");
		event_set_flag(event, "sender_kernel", true);
		return;
	}
	text_add(message, " It was sent by %s (pid %d, uid ",
		 *kill->name ? kill->name : "a process", kill->pid);
	if (kill->has_uid) {
		text_add(message, "%u).", kill->uid);
		event_set_number(event, "sender_uid", kill->uid);
	} else {
		text_add(message, "unknown).");
	}
	event_set_text(event, "sender_command", kill->name);
	event_set_number(event, "sender_pid", (uint64_t)kill->pid);
}

/* A limit that the task set itself is gone with it, and can only be guessed. */
static void add_cpu_limit(struct text *message, struct json_object *event,
			  int64_t cpu_ms, int64_t limit_ms)
{
	int64_t whole_ms = (cpu_ms + SECOND_MS / 2) / SECOND_MS * SECOND_MS;

	if (limit_ms && cpu_ms >= limit_ms - MAX(CPU_SLACK_MS, limit_ms / 10)) {
		text_add(message,
			 " Its hard limit on CPU time (ulimit -t) is %s.",
			 span_word(limit_ms).str);
		event_set_number(event, "cpu_limit_ms", (uint64_t)limit_ms);
	} else if (whole_ms && llabs(cpu_ms - whole_ms) <= CPU_SLACK_MS) {
		text_add(message,
			 " If it set itself a hard limit on CPU time (ulimit "
			 "-t) of %s, that is why.",
			 span_word(whole_ms).str);
	}
}

static void explain(const struct coroner *coroner, struct watch *watch,
		    const struct death *death, const struct trace_kill *sender,
		    int64_t cpu_ms)
{
	struct json_object *event = event_create("sigkill", &watch->source);
	uint64_t peak = memory_task_peak(watch->cg, death->cgroup_id);
	struct text message = { 0 };

	text_add(&message,
		 "task %u (pid %d) of step %s died of SIGKILL on %s. That was "
		 "no OOM kill, and Slurm did not send it. The task had used %s "
		 "of CPU time",
		 death->rank, death->pid, event_step_word(&watch->source).str,
		 watch->source.node, span_word(cpu_ms).str);
	if (peak) {
		text_add(&message, " and at most %s of memory",
			 size_word(peak).str);
		event_set_number(event, "peak_bytes", peak);
	}
	text_add(&message, ".");
	event_set_number(event, "task", death->rank);
	event_set_number(event, "pid", (uint64_t)death->pid);
	event_set_number(event, "cpu_ms", (uint64_t)cpu_ms);
	if (sender)
		add_sender(&message, event, sender);
	if (!sender || sender->from_kernel)
		add_cpu_limit(&message, event, cpu_ms, coroner->cpu_limit_ms);
	report_incident(watch->reporter, event, message.str);
}

void coroner_examine(struct coroner *coroner, struct watch *watch,
		     struct monitor *monitor, const struct death *death)
{
	int64_t before_ms = coroner->reaped_cpu_ms;
	enum victimhood victimhood;
	struct trace_kill sender;
	bool traced;

	coroner->reaped_cpu_ms = reaped_cpu_ms();
	if (!death->by_sigkill || death->by_slurm || watch->ended ||
	    notes_time_ms(watch->cg, NOTE_KILL))
		return;
	victimhood = monitor_victimhood(monitor, death->pid);
	if (victimhood == VICTIM_YES)
		return;
	traced = watch->settings.value[SETTING_TRACE_KILLS] &&
		 trace_find_kill(death->pid, coroner->start_ms, &sender) == 0;
	if (traced ? sender.oom || (victimhood == VICTIM_MAYBE &&
				    sender.from_kernel) :
		     victimhood == VICTIM_MAYBE)
		return;
	/* slurmstepd's own, beside a proctrack plugin that leaves no note. */
	if (traced && !sender.from_kernel &&
	    text_starts(sender.name, "slurmstepd"))
		return;
	if (ratelimit_take(&coroner->limit, clock_now_ms()))
		explain(coroner, watch, death, traced ? &sender : NULL,
			coroner->reaped_cpu_ms - before_ms);
}
