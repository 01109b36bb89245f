/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reporting an OOM kill: the message, the event record and the comment. */
#include "plugins/task/cgroup2x/oom/report.h"

#include <string.h>

#include "common/leftovers/shared_memory.h"

/* A report names at most this many of the jobs that have left memory behind. */
#define HOLDERS_NAMED 4

/*
 * Add the shared memory that earlier jobs have left on the node, which may be
 * why it ran out. Under PrivateData=jobs, those jobs are named only in the log
 * and the record, and not to the user.
 */
static void add_left_memory(struct text *text, struct json_object *event,
			    const struct step *step)
{
	const struct shared_memory left = config_shared_memory(step->config);
	uint64_t total = shared_memory_total(&left);
	scoped_json struct json_object *holders =
		shared_memory_holders(&left, total);
	struct json_object *named = NULL;
	struct json_object *holder;
	struct event_source job;
	struct text jobs = { 0 };

	for (size_t i = 0; holders && i < HOLDERS_NAMED &&
			   (holder = json_object_array_get_idx(holders, i));
	     i++) {
		if (!named)
			named = json_object_new_array();
		event_get_source(holder, &job);
		text_add(&jobs, "%s job %s", i ? "," : "",
			 event_job_word(&job).str);
		array_append(named, json_object_get(holder));
	}
	field_set(event, "left_by", named);
	if (!jobs.length)
		return;
	text_add(text,
		 " Earlier jobs have left up to %s of shared memory or tmpfs "
		 "files there",
		 size_word(total).str);
	if (step->config->has_private_jobs)
		report_log(step->reporter, REPORT_INFO,
			   "for the memory that earlier jobs have left, see%s",
			   jobs.str);
	else
		text_add(text, "; see%s", jobs.str);
	text_add(text, ".");
}

/*
 * The task that the victim belonged to, or NULL. The victim's cgroup tells that
 * best, but the log leaves it out during a burst of kills, and it may not name
 * a task. The victim is then matched only if it was a task's first process.
 */
static const struct step_task *task_of(const struct step *step,
				       const struct kmsg_kill *victim)
{
	const char *below = text_after(strstr(victim->cgroup, step->cg->path),
				       step->cg->path);
	uint64_t id = 0;
	bool has_id = below &&
		      text_number(text_after(strstr(below, "/task_"), "/task_"),
				  10, &id);

	for (size_t i = 0; i < step->task_count; i++) {
		const struct step_task *task = &step->tasks[i];

		if (has_id && task->cgroup_id == id)
			return task;
		if (!has_id && task->pid == victim->pid && !proc_has_own_pids())
			return task;
	}
	return NULL;
}

/* Describe the kill in step->last_kill, and offer that as the job's comment. */
static void offer_comment(struct step *step, const struct oom_facts *facts)
{
	bool is_ended = step_ends_at_first_kill(step) && !step->ignores_kills;
	const char *ending = "";

	if (is_ended)
		ending = step->has_oom_kill_step ? "ended by OOMKillStep; " :
						   "ended by OomPolicy; ";
	step->last_kill.length = 0;
	oom_explain_briefly(facts, &step->last_kill);
	job_comment_offer(step->comment,
			  is_ended ? COMMENT_OOM_KILL_ENDED : COMMENT_OOM_KILL,
			  "%s%s", ending, step->last_kill.str);
}

/*
 * Add what the policy does to the step, or would do but for Enforce=no. Returns
 * the record's "action".
 */
static const char *add_policy(struct text *text, const struct step *step)
{
	if (step_ends_at_first_kill(step) && step->ignores_kills) {
		text_add(text, " OOMKillStep would have ended all of the step, "
			       "but Enforce=no.");
		return "would_end";
	}
	if (step_ends_at_first_kill(step)) {
		text_add(text, " The whole step is ended (%s).",
			 step->has_oom_kill_step ? "OOMKillStep" :
						   "OomPolicy=kill-step");
		return "ended";
	}
	if (step->is_extern)
		return "";
	if (step->settings.value[SETTING_OOM_POLICY] == POLICY_KILL_STEP) {
		text_add(text, " OomPolicy=kill-step would have ended the "
			       "step, but Enforce=no.");
		return "would_end";
	}
	if (!step->ignores_kills)
		return "";
	text_add(text, " The step would have failed as OUT_OF_MEMORY, but "
		       "Enforce=no.");
	return "would_fail";
}

static struct json_object *create_event(const struct step *step, uint64_t kills,
					enum blame blame)
{
	struct json_object *event = event_create("oom_kill", &step->source);

	field_set_number(event, "kills", kills);
	field_set_text(event, "limit", blame_name(blame));
	return event;
}

static void set_size(struct json_object *event, const char *key, uint64_t bytes)
{
	if (bytes && bytes != NO_LIMIT)
		field_set_number(event, key, bytes);
}

void oom_report_kill(struct step *step, struct oom_facts facts, bool is_first)
{
	struct json_object *event =
		create_event(step, facts.kills, facts.blame);
	const struct kmsg_kill *victim = facts.victim;
	const struct step_task *task = victim ? task_of(step, victim) : NULL;
	struct text left_by = { 0 };
	struct text text = { 0 };

	if (victim) {
		field_set_text(event, "command", victim->name);
		field_set_number(event, "pid", (uint64_t)victim->pid);
		field_set_number(event, "victim_bytes", victim->resident_bytes);
	}
	if (task)
		field_set_number(event, "task", task->rank);
	if (facts.blame == BLAME_NODE || facts.blame == BLAME_ABOVE)
		add_left_memory(&left_by, event, step);
	facts.source = &step->source;
	facts.request = &step->request;
	facts.rank = task ? &task->rank : NULL;
	facts.left_by = left_by.str;
	oom_explain(&facts, &text);
	if (is_first)
		field_set_text(event, "action", add_policy(&text, step));
	set_size(event, "step_limit_bytes", facts.usage.step_limit_bytes);
	set_size(event, "job_limit_bytes", facts.usage.job_limit_bytes);
	set_size(event, "peak_bytes", facts.usage.peak_bytes);
	field_set_number(event, "shmem_bytes", facts.usage.shmem_bytes);
	set_size(event, "unwritten_bytes", facts.usage.unwritten_bytes);
	report_incident(step->reporter, event, text.str);
	offer_comment(step, &facts);
}

bool oom_kills_as_group(const struct step *step)
{
	return step_ends_at_first_kill(step) && !step->ignores_all_kills &&
	       step->cg->hierarchy == HIERARCHY_V2;
}

void oom_report_unlisted(const struct step *step, uint64_t kills,
			 enum blame blame)
{
	struct json_object *event = create_event(step, kills, blame);
	struct text text = { 0 };

	if (oom_kills_as_group(step)) {
		field_set_flag(event, "with_step", true);
		text_add(
			&text,
			"%s of step %s on %s %s killed along with its first "
			"victim.",
			count_word(kills, "more process", "more processes").str,
			event_step_word(&step->source).str, step->source.node,
			kills == 1 ? "was" : "were");
		report_event(step->reporter, REPORT_INFO, event, text.str);
		return;
	}
	text_add(&text, "%s in step %s on %s %s not listed one by one.",
		 count_word(kills, "more OOM kill", "more OOM kills").str,
		 event_step_word(&step->source).str, step->source.node,
		 kills == 1 ? "is" : "are");
	if (step_ends_at_first_kill(step))
		report_event(step->reporter, REPORT_INFO, event, text.str);
	else
		report_incident(step->reporter, event, text.str);
}
