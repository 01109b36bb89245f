/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for an OOM kill. */
#include "plugins/task/cgroup2x/oom/report.h"

#include <inttypes.h>
#include <string.h>

#include "common/leftovers/shared_memory.h"

#define HOLDERS_NAMED 4

/* The limit that was reached, or NO_LIMIT if it is not the step's or job's. */
static uint64_t limit_reached(enum blame blame,
			      const struct memory_usage *usage)
{
	if (blame == BLAME_STEP)
		return usage->step_limit_bytes;
	if (blame == BLAME_JOB || blame == BLAME_SIBLING)
		return usage->job_limit_bytes;
	return NO_LIMIT;
}

static void add_cause(struct text *text, const struct event_source *source,
		      enum blame blame, const struct memory_usage *usage)
{
	struct word limit = size_word(limit_reached(blame, usage));

	switch (blame) {
	case BLAME_INNER:
		text_add(text, "a cgroup that the job made itself reached its "
			       "memory limit");
		break;
	case BLAME_STEP:
		text_add(text, "step %s reached its memory limit of %s",
			 event_step_word(source).str, limit.str);
		break;
	case BLAME_JOB:
		text_add(text, "job %s reached its memory limit of %s",
			 event_job_word(source).str, limit.str);
		break;
	case BLAME_SIBLING:
		text_add(text,
			 "job %s reached its memory limit of %s, and its other "
			 "steps hold %s of that",
			 event_job_word(source).str, limit.str,
			 size_word(growth(usage->step_bytes, usage->job_bytes))
				 .str);
		break;
	case BLAME_ABOVE:
		text_add(text, "a memory limit above the job was reached");
		break;
	case BLAME_NODE:
		text_add(text, "the node ran out of memory");
		break;
	case BLAME_UNKNOWN:
		text_add(text, "memory ran out, but the counters cannot tell "
			       "at which limit");
		break;
	}
}

static void add_figures(struct text *text, const struct event_source *source,
			enum blame blame, const struct memory_usage *usage)
{
	text_add(text, " (step %s:", event_step_word(source).str);
	if (blame != BLAME_STEP && usage->step_limit_bytes != NO_LIMIT)
		text_add(text, " limit %s,",
			 size_word(usage->step_limit_bytes).str);
	if (usage->peak_bytes)
		text_add(text, " peak %s,", size_word(usage->peak_bytes).str);
	text_add(text, " %s in tmpfs or shared memory).",
		 size_word(usage->shmem_bytes).str);
}

static void add_advice(struct text *text, const struct step *step,
		       enum blame blame, const struct memory_usage *usage)
{
	const char *before = "Ask for";

	if (blame == BLAME_INNER) {
		text_add(text, " Raise that limit.");
		return;
	}
	if (blame == BLAME_ABOVE || blame == BLAME_NODE) {
		text_add(
			text, " %s",
			usage->job_limit_bytes == NO_LIMIT ?
				"The job has no memory limit here; compare the "
				"peak with its request." :
				"The job was within its request; tell your "
				"administrator.");
		return;
	}
	if (blame == BLAME_SIBLING)
		before = "Run fewer steps at once, or ask for";
	else if (blame == BLAME_UNKNOWN)
		before = "Only if the peak is near the limit, ask for";
	else if (usage->shmem_bytes > limit_reached(blame, usage) / 4)
		before = "Use less shared memory, which includes files in "
			 "/dev/shm and other tmpfs, or ask for";
	text_add(text, " %s ", before);
	request_add_advice(&step->request,
			   blame == BLAME_STEP || blame == BLAME_UNKNOWN, text);
	text_add(text, ".");
}

static void add_left_memory(struct text *text, struct json_object *event,
			    const struct node_config *config)
{
	const struct shared_memory left = config_shared_memory(config);
	uint64_t total = shared_memory_total(&left);
	scoped_json struct json_object *holders =
		shared_memory_holders(&left, total);
	struct json_object *named = NULL;
	struct json_object *holder;
	struct event_source job;

	for (size_t i = 0; holders && i < HOLDERS_NAMED &&
			   (holder = json_object_array_get_idx(holders, i));
	     i++) {
		if (!named) {
			named = json_object_new_array();
			text_add(text,
				 " Earlier jobs have left %s of shared memory "
				 "or tmpfs files there; see",
				 size_word(total).str);
		}
		event_get_source(holder, &job);
		text_add(text, "%s job %s", i ? "," : "",
			 event_job_word(&job).str);
		array_append(named, json_object_get(holder));
	}
	if (named)
		text_add(text, ".");
	field_set(event, "left_by", named);
}

/* The log gives the victim's cgroup, but not during a burst of kills. */
static const struct step_task *task_of(const struct step *step,
				       const struct kmsg_kill *victim)
{
	const char *below = text_after(strstr(victim->cgroup, step->cg->path),
				       step->cg->path);
	uint64_t id = 0;
	bool has_id = below &&
		      text_number(text_after(strstr(below, "/task_"), "/task_"),
				  10, &id);

	for (size_t i = 0; i < step->task_count; i++)
		if (has_id ? step->tasks[i].cgroup_id == id :
			     step->tasks[i].pid == victim->pid &&
				     !proc_has_own_pids())
			return &step->tasks[i];
	return NULL;
}

static void add_victim(struct text *text, struct json_object *event,
		       const struct step *step, const struct kmsg_kill *victim)
{
	const struct step_task *task = task_of(step, victim);

	field_set_text(event, "command", victim->name);
	field_set_number(event, "pid", (uint64_t)victim->pid);
	field_set_number(event, "victim_bytes", victim->resident_bytes);
	text_add(text, " It held %s", size_word(victim->resident_bytes).str);
	if (task) {
		text_add(text, ", and belonged to task %u", task->rank);
		field_set_number(event, "task", task->rank);
	}
	text_add(text, ".");
}

static void comment(struct step *step, const struct kmsg_kill *victim,
		    uint64_t kills, enum blame blame,
		    const struct memory_usage *usage)
{
	const struct step_task *task = victim ? task_of(step, victim) : NULL;
	bool is_ended = step_ends_at_first_kill(step);
	struct text *text = &step->last_kill;

	text->length = 0;
	if (victim)
		text_add(text, "%s (%s", victim->name,
			 size_word(victim->resident_bytes).str);
	if (task)
		text_add(text, ", task %u", task->rank);
	text_add(
		text, "%s killed: ",
		victim ?
			") was" :
			count_word(kills, "process was", "processes were").str);
	add_cause(text, &step->source, blame, usage);
	job_comment_offer(step->comment,
			  is_ended ? COMMENT_OOM_KILL_ENDED : COMMENT_OOM_KILL,
			  "%s%s",
			  !is_ended		  ? "" :
			  step->has_oom_kill_step ? "ended by OOMKillStep; " :
						    "ended by OomPolicy; ",
			  text->str);
}

/* Returns the action for the record. */
static const char *add_policy(struct text *text, const struct step *step)
{
	if (step_ends_at_first_kill(step)) {
		text_add(text, " The whole step is ended (%s).",
			 step->has_oom_kill_step ? "OOMKillStep" :
						   "OomPolicy=kill-step");
		return "ended";
	}
	if (step->is_extern ||
	    step->settings.value[SETTING_OOM_POLICY] != POLICY_KILL_STEP)
		return "";
	text_add(text, " OomPolicy=kill-step would have ended the step, but "
		       "Enforce=no.");
	return "would_end";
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

void oom_report_kill(struct step *step, const struct kmsg_kill *victim,
		     uint64_t kills, enum blame blame,
		     const struct memory_usage *usage, bool is_first)
{
	struct json_object *event = create_event(step, kills, blame);
	struct text text = { 0 };

	if (victim)
		text_add(&text, "%s (pid %d) was", victim->name, victim->pid);
	else
		text_add(
			&text, "%s",
			count_word(kills, "process was", "processes were").str);
	text_add(&text, " killed on %s: ", step->source.node);
	add_cause(&text, &step->source, blame, usage);
	add_figures(&text, &step->source, blame, usage);
	if (victim)
		add_victim(&text, event, step, victim);
	if (blame == BLAME_NODE || blame == BLAME_ABOVE)
		add_left_memory(&text, event, step->config);
	add_advice(&text, step, blame, usage);
	if (is_first)
		field_set_text(event, "action", add_policy(&text, step));
	set_size(event, "step_limit_bytes", usage->step_limit_bytes);
	set_size(event, "job_limit_bytes", usage->job_limit_bytes);
	set_size(event, "peak_bytes", usage->peak_bytes);
	field_set_number(event, "shmem_bytes", usage->shmem_bytes);
	report_incident(step->reporter, event, text.str);
	comment(step, victim, kills, blame, usage);
}

void oom_report_unlisted(const struct step *step, uint64_t kills,
			 enum blame blame)
{
	struct json_object *event = create_event(step, kills, blame);
	struct text text = { 0 };

	text_add(&text, "%s in step %s on %s %s not listed one by one.",
		 count_word(kills, "more OOM kill", "more OOM kills").str,
		 event_step_word(&step->source).str, step->source.node,
		 kills == 1 ? "is" : "are");
	if (step_ends_at_first_kill(step))
		report_event(step->reporter, REPORT_INFO, event, text.str);
	else
		report_incident(step->reporter, event, text.str);
}
