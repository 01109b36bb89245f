/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for what a job has left outside its cgroups. */
#include "janitor/leftovers.h"

#include <inttypes.h>

#include "common/cgroup/left_memory.h"
#include "common/thresholds.h"
#include "common/util/clock.h"
#include "common/util/ledger.h"
#include "janitor/leftover_report.h"

#define KIND "job"

/* A job that has had a step here, and has not been searched for since. */
struct departing_job {
	LIST_ENTRY(departing_job) link;
	struct event_source source;
	int64_t first_wall_ms; /* when its earliest known step began */
	int64_t end_wall_ms; /* by when its latest had gone */
	struct job_end end; /* as that step has left it */
	int64_t due_ms;
	uint64_t shmem_bytes;
};

struct search {
	struct layout layout;
	struct event_source job;
	struct mount_span span;
	enum escape_action action;
	struct strays strays;
};

static struct departing_job *find_or_add(struct leftovers *leftovers,
					 const struct event_source *source)
{
	struct departing_job *job;

	LIST_FOREACH (job, &leftovers->jobs, link)
		if (job->source.job_id == source->job_id)
			return job;
	job = calloc(1, sizeof(*job));
	if (!job)
		return NULL;
	job->source = *source;
	*job->source.step = '\0';
	/* With none of its steps here, any revocation is the job's last. */
	job->end = (struct job_end){ .job_id = source->job_id,
				     .status = JOB_RUNS };
	job->first_wall_ms = job->due_ms = NEVER_MS;
	LIST_INSERT_HEAD(&leftovers->jobs, job, link);
	return job;
}

void leftovers_note_step(struct leftovers *leftovers,
			 const struct tracked_step *step)
{
	int64_t wall_ms =
		clock_wall_ms() - (clock_now_ms() - step->identity.created_ms);
	struct departing_job *job =
		step->identity.has_owner ?
			find_or_add(leftovers, &step->source) :
			NULL;

	if (!job)
		return;
	/* The extern step knows of no array. */
	if (!job->source.labels.array_job && !job->source.labels.het_job)
		job->source.labels = step->source.labels;
	job->first_wall_ms = MIN(job->first_wall_ms, wall_ms);
	job->end_wall_ms = step->role == ROLE_PAST ? clock_wall_ms() : NEVER_MS;
	job->end.sluid = step->job.sluid;
	job->end.revocation =
		step->job.status == JOB_RUNS ? step->job.revocation : 0;
	job->end.status = step->facts.job_over_ms ? JOB_OVER : JOB_RUNS;
	job->due_ms = NEVER_MS;
}

static void note_job(const struct event_source *source, void *leftovers)
{
	find_or_add(leftovers, source);
}

/* Those that the last slurmd had yet to search for, and that ended without one.
 */
static void take_over(struct leftovers *leftovers, const struct site *site)
{
	const struct left_memory left = site_left_memory(site);
	scoped_json struct json_object *entries =
		ledger_read(site->spool_dir, KIND);
	struct json_object_iter at;

	left_memory_each_open(&left, note_job, leftovers);
	if (!entries)
		return;
	json_object_object_foreachC (entries, at) {
		struct departing_job *job;
		struct event_source source;

		ledger_remove(site->spool_dir, at.key);
		event_get_source(at.val, &source);
		job = find_or_add(leftovers, &source);
		if (!job)
			continue;
		job->first_wall_ms =
			(int64_t)event_get_number(at.val, "first_ms");
		text_number(event_get_text(at.val, "sluid"), 10,
			    &job->end.sluid);
		job->end_wall_ms =
			MIN((int64_t)event_get_number(at.val, "end_ms"),
			    clock_wall_ms());
	}
}

static void hand_over(const struct departing_job *job, const struct site *site)
{
	struct json_object *entry = json_object_new_object();
	struct text sluid = { 0 };
	struct text name = { 0 };

	event_set_source(entry, &job->source);
	event_set_number(entry, "first_ms", (uint64_t)job->first_wall_ms);
	/* It may pass the range of a JSON number. */
	text_add(&sluid, "%" PRIu64, job->end.sluid);
	event_set_text(entry, "sluid", sluid.str);
	event_set_number(entry, "end_ms", (uint64_t)job->end_wall_ms);
	text_add(&name, KIND ".%u", job->source.job_id);
	ledger_put(site->spool_dir, name.str, entry);
}

static bool has_ended(struct departing_job *job,
		      const struct tracked_steps *steps,
		      const struct job_list *jobs)
{
	const struct tracked_step *step;

	TAILQ_FOREACH (step, steps, link)
		if (step->role != ROLE_PAST &&
		    step->source.job_id == job->source.job_id)
			return false;
	if (jobs)
		job_end_take_list(&job->end, jobs);
	return job->end.status != JOB_RUNS || (jobs && !job->end.is_listed);
}

/* In another process. */
static int search_for_strays(void *data)
{
	struct search *search = data;

	if (search->action != ESCAPE_NONE)
		escapes_find(&search->layout, &search->job,
			     search->action == ESCAPE_KILL,
			     &search->strays.escapes);
	dead_mounts_find(&search->span, &search->strays.mounts);
	return 0;
}

static enum escape_action action_for(const struct departing_job *job,
				     const struct site *site)
{
	const uint32_t *value = site->settings.value;

	return value[SETTING_ESCAPE_ACTION] == ESCAPE_KILL &&
			       (job->end.status != JOB_OVER ||
				!value[SETTING_ENFORCE]) ?
		       ESCAPE_REPORT :
		       value[SETTING_ESCAPE_ACTION];
}

static void finish(struct departing_job *job, struct search *search,
		   const struct context *context)
{
	leftover_report(context, &job->source, job->shmem_bytes,
			&search->strays, search->action == ESCAPE_KILL);
	LIST_REMOVE(job, link);
	free(job);
}

static void begin(struct leftovers *leftovers, struct departing_job *job,
		  const struct context *context)
{
	const struct site *site = &context->site;
	const struct left_memory left = site_left_memory(site);
	uid_t uid = job->source.uid;
	struct search search;

	text_copy(job->source.node, sizeof(job->source.node), site->node);
	search = (struct search){ .layout = site->layout,
				  .job = job->source,
				  .span = { uid,
					    job->first_wall_ms - PROC_TICK_MS,
					    job->end_wall_ms },
				  .action = action_for(job, site) };
	job->shmem_bytes = left_memory_settle(&left, job->source.job_id);
	if (((search.action != ESCAPE_NONE &&
	      escapes_are_possible(&site->layout, uid)) ||
	     dead_mounts_are_possible(&search.span)) &&
	    forked_call_start(&leftovers->call, context, search_for_strays,
			      &search, sizeof(search)) == 0)
		leftovers->searched = job;
	else
		finish(job, &search, context);
}

static void collect(struct leftovers *leftovers, const struct context *context)
{
	struct search search = { 0 };
	int rc = forked_call_collect(&leftovers->call, context, &search);

	if (rc == -EINPROGRESS)
		return;
	if (rc < 0)
		report_log(context->reporter, REPORT_INFO,
			   "the search for what job %s left was cut short: %s",
			   event_job_word(&leftovers->searched->source).str,
			   error_word(rc).str);
	finish(leftovers->searched, &search, context);
	leftovers->searched = NULL;
}

int64_t leftovers_attend(struct leftovers *leftovers,
			 const struct tracked_steps *steps,
			 const struct job_list *jobs,
			 const struct context *context)
{
	int64_t now_ms = clock_now_ms();
	int64_t due_ms = NEVER_MS;
	struct departing_job *next;

	if (!leftovers->has_read_ledger)
		take_over(leftovers, &context->site);
	leftovers->has_read_ledger = true;
	if (leftovers->searched)
		collect(leftovers, context);
	for (struct departing_job *job = LIST_FIRST(&leftovers->jobs); job;
	     job = next) {
		next = LIST_NEXT(job, link);
		job->due_ms =
			has_ended(job, steps, jobs) ?
				MIN(job->due_ms, now_ms + LEFTOVER_WAIT_MS) :
				NEVER_MS;
		if (job->due_ms > now_ms)
			due_ms = MIN(due_ms, job->due_ms);
		else if (!leftovers->searched)
			begin(leftovers, job, context);
	}
	return due_ms;
}

void leftovers_clear(struct leftovers *leftovers, const struct context *context)
{
	struct departing_job *next;

	forked_call_abandon(&leftovers->call, context);
	for (struct departing_job *job = LIST_FIRST(&leftovers->jobs); job;
	     job = next) {
		next = LIST_NEXT(job, link);
		hand_over(job, &context->site);
		free(job);
	}
	*leftovers = (struct leftovers){ 0 };
}
