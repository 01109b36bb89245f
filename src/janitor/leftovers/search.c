/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for what a job has left outside its cgroups. */
#include "janitor/leftovers/search.h"

#include <search.h>

#include "common/leftovers/pending.h"
#include "common/leftovers/shared_memory.h"
#include "common/leftovers/thresholds.h"
#include "common/proc/thresholds.h"
#include "common/util/clock.h"
#include "janitor/leftovers/report.h"
#include "janitor/leftovers/thresholds.h"
#include "janitor/thresholds.h"

/* A job that has had a step here, and has not been searched for since. */
struct searched_job {
	LIST_ENTRY(searched_job) link;
	struct event_source source;
	/* A mount can be the job's if it was made between these two times. */
	int64_t first_wall_ms; /* when its earliest known step began */
	int64_t end_wall_ms; /* by when its latest step had gone, or NEVER_MS */
	struct job_end end; /* whether the job is over */
	bool has_steps; /* true if one of its steps still has a cgroup */
	int64_t due_ms; /* the time of its search, or NEVER_MS */
	/* True if the record has been made, and only the kill is left to do. */
	bool is_reported;
};

/* What the child process is to do, and what it has found. */
struct search {
	struct layout layout;
	struct event_source job;
	struct mount_span span;
	enum escape_action action;
	bool probes_mounts;
	bool is_reported; /* as it was for the job when the call began */
	struct found_leftovers found;
};

static int by_id(const void *one, const void *other)
{
	return order_of(*(const uint32_t *)one, *(const uint32_t *)other);
}

static struct searched_job *find_job(const struct leftover_search *leftovers,
				     const struct event_source *source)
{
	uint32_t **id = tfind(&source->job_id, &leftovers->ids, by_id);

	return id ? CONTAINER_OF(*id, struct searched_job, source.job_id) :
		    NULL;
}

static struct searched_job *find_or_add(struct leftover_search *leftovers,
					const struct event_source *source)
{
	struct searched_job *job = find_job(leftovers, source);

	if (job)
		return job;
	job = calloc(1, sizeof(*job));
	if (!job)
		return NULL;
	job->source = *source;
	if (!tsearch(&job->source.job_id, &leftovers->ids, by_id)) {
		free(job);
		return NULL;
	}
	*job->source.step = '\0';
	/*
	 * With JOB_UNSEEN, a revocation in the first list would raise doubt,
	 * since a step might belong to a later run. But the list is consulted
	 * only when the job has no steps, so that doubt is not needed. Doubt
	 * remains possible if the list has SLUIDs and the job's is not known.
	 */
	job->end = (struct job_end){ .job_id = source->job_id,
				     .status = JOB_RUNS };
	job->first_wall_ms = job->due_ms = NEVER_MS;
	LIST_INSERT_HEAD(&leftovers->jobs, job, link);
	return job;
}

/* Enter the job in the ledger, in case this janitor does not live to search. */
static void save_job(const struct searched_job *job,
		     const struct node_config *config)
{
	pending_save(config->spool_dir,
		     &(struct pending_job){ job->source, job->first_wall_ms,
					    job->end_wall_ms, job->end.sluid,
					    job->end.status == JOB_OVER });
}

/* Remove the job from memory only. */
static void free_job(struct leftover_search *leftovers,
		     struct searched_job *job)
{
	tdelete(&job->source.job_id, &leftovers->ids, by_id);
	LIST_REMOVE(job, link);
	free(job);
}

/* Remove the job from the ledger and from memory. */
static void forget_job(struct leftover_search *leftovers,
		       struct searched_job *job,
		       const struct node_config *config)
{
	pending_remove(config->spool_dir, job->source.job_id);
	free_job(leftovers, job);
}

static bool has_array_or_het_id(const struct job_labels *labels)
{
	return labels->array_job || labels->het_job;
}

void leftovers_note_step(struct leftover_search *leftovers,
			 const struct tracked_step *step,
			 const struct context *context)
{
	int64_t wall_ms =
		clock_wall_ms() - (clock_now_ms() - step->identity.created_ms);
	const bool site_kills =
		context->config.settings.value[SETTING_ESCAPE_ACTION] ==
		ESCAPE_KILL;
	struct searched_job *job;
	bool was_over;
	bool is_over;
	bool is_news;

	if (!step->identity.has_owner)
		return;
	job = find_or_add(leftovers, &step->source);
	if (!job)
		return;
	was_over = job->end.status == JOB_OVER;
	is_news = job->first_wall_ms == NEVER_MS ||
		  job->end.sluid != step->job.sluid ||
		  (!has_array_or_het_id(&job->source.labels) &&
		   has_array_or_het_id(&step->source.labels));
	/*
	 * The extern step does not know its job's array id, so keep taking the
	 * labels of later steps until one of them has such an id.
	 */
	if (!has_array_or_het_id(&job->source.labels))
		job->source.labels = step->source.labels;
	job->first_wall_ms = MIN(job->first_wall_ms, wall_ms);
	job->end_wall_ms =
		step->facts.cgroup == CGROUP_LOST ? clock_wall_ms() : NEVER_MS;
	job->end.sluid = step->job.sluid;
	/*
	 * Carry over only a revocation that is known to be an earlier run's.
	 * Any other then counts as new in the next list, and so leads to the
	 * search.
	 */
	job->end.revocation =
		step->job.status == JOB_RUNS ? step->job.revocation : 0;
	is_over = step->facts.history.job_over_ms != 0;
	job->end.status = is_over ? JOB_OVER : JOB_RUNS;
	job->due_ms = NEVER_MS;
	job->is_reported = false;
	/*
	 * Write to the disk only if the next janitor would act differently.
	 * Whether the job is over matters to it only for a kill.
	 */
	if (is_news || (site_kills && was_over != is_over))
		save_job(job, &context->config);
}

static void add_job(const struct event_source *source, void *leftovers)
{
	find_or_add(leftovers, source);
}

static void add_pending_job(const struct pending_job *pending, void *leftovers)
{
	struct searched_job *job = find_or_add(leftovers, &pending->source);

	if (!job)
		return;
	/* If one of the job's steps has been seen, its facts are the newer. */
	if (job->first_wall_ms == NEVER_MS) {
		job->end.sluid = pending->sluid;
		job->end.status = pending->is_over ? JOB_OVER : JOB_RUNS;
		job->end_wall_ms = MIN(pending->end_wall_ms, clock_wall_ms());
	}
	job->first_wall_ms = MIN(job->first_wall_ms, pending->first_wall_ms);
}

/*
 * Take over from the ledger the jobs that the last janitor had yet to search
 * for. Add those whose steps have entered shared memory there, since such a job
 * may have run while there was no janitor.
 */
static void take_over(struct leftover_search *leftovers,
		      const struct node_config *config)
{
	const struct shared_memory left = config_shared_memory(config);

	pending_each(config->spool_dir, add_pending_job, leftovers);
	shared_memory_each_open(&left, add_job, leftovers);
}

static void mark_jobs_with_steps(const struct leftover_search *leftovers,
				 const struct tracked_steps *steps)
{
	const struct tracked_step *step;
	struct searched_job *job;

	LIST_FOREACH (job, &leftovers->jobs, link)
		job->has_steps = false;
	TAILQ_FOREACH (step, steps, link) {
		if (step->facts.cgroup == CGROUP_LOST)
			continue;
		job = find_job(leftovers, &step->source);
		if (job)
			job->has_steps = true;
	}
}

/*
 * EscapeAction, except that a kill becomes a report if the job is not known to
 * be over, or if Enforce is off.
 */
static enum escape_action action_for(const struct searched_job *job,
				     const struct node_config *config)
{
	const uint32_t *value = config->settings.value;
	const bool may_kill =
		job->end.status == JOB_OVER && value[SETTING_ENFORCE];

	if (value[SETTING_ESCAPE_ACTION] == ESCAPE_KILL && !may_kill)
		return ESCAPE_REPORT;
	return value[SETTING_ESCAPE_ACTION];
}

/*
 * Bring a job that has no steps up to date with slurmd's list, in the ledger
 * too. Returns whether the job is ready for its search: it is over or in
 * doubt, or slurmd does not list it.
 */
static bool update_job_end(struct searched_job *job,
			   const struct job_list *jobs,
			   const struct node_config *config)
{
	const bool was_over = job->end.status == JOB_OVER;

	if (jobs)
		job_end_take_list(&job->end, jobs);
	/*
	 * Save that the job is over, since the kill depends on it. slurmd may
	 * have dropped the job from its list by the time the next janitor
	 * starts.
	 */
	if (!was_over && action_for(job, config) == ESCAPE_KILL)
		save_job(job, config);
	return job->end.status != JOB_RUNS || (jobs && !job->end.is_listed);
}

/* This runs in the child process: once to search, and once more to kill. */
static int search_or_kill(void *data)
{
	struct search *search = data;

	if (search->is_reported) {
		if (search->action == ESCAPE_KILL)
			escapes_kill(&search->layout, &search->job);
		return 0;
	}
	if (search->action != ESCAPE_NONE)
		escapes_find(&search->layout, &search->job,
			     &search->found.escapes);
	if (search->probes_mounts)
		dead_mounts_find(&search->span, &search->found.mounts);
	return 0;
}

/*
 * Fork the child that searches or kills. If that fails, the job is due again
 * after a pause.
 */
static void start_call(struct leftover_search *leftovers,
		       struct searched_job *job, const struct search *search,
		       const struct context *context)
{
	int rc = forked_call_start(&leftovers->call, context, search_or_kill,
				   search, sizeof(*search));

	if (rc < 0 && !leftovers->is_failing)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot start to %s what job %s left (%s); will "
			   "keep trying",
			   search->is_reported ? "kill" : "search for",
			   event_job_word(&job->source).str,
			   error_word(rc).str);
	leftovers->is_failing = rc < 0;
	if (rc < 0)
		job->due_ms = clock_now_ms() + LEFTOVER_WAIT_MS;
	else
		leftovers->searched = job;
}

/*
 * Make the record of a search. Then either start the kill, whose end leads here
 * again, or forget the job. The record comes before the kill, because if this
 * janitor died in between, the next could not find what has been killed.
 */
static void finish_search(struct leftover_search *leftovers,
			  struct searched_job *job, struct search *search,
			  const struct context *context)
{
	const struct shared_memory left =
		config_shared_memory(&context->config);
	/* A requeued job may have come back during the search. */
	const bool will_kill =
		search->action == ESCAPE_KILL &&
		action_for(job, &context->config) == ESCAPE_KILL &&
		search->found.escapes.count;

	if (!search->is_reported) {
		leftover_report(
			context, &job->source,
			shared_memory_left_by(&left, job->source.job_id),
			&search->found, will_kill);
		shared_memory_settle(&left, job->source.job_id);
		if (will_kill) {
			search->is_reported = job->is_reported = true;
			start_call(leftovers, job, search, context);
			return;
		}
	}
	forget_job(leftovers, job, &context->config);
}

/* Start the job's search. A child is forked only if it could find something. */
static void begin_search(struct leftover_search *leftovers,
			 struct searched_job *job,
			 const struct context *context)
{
	const struct node_config *config = &context->config;
	uid_t uid = job->source.uid;
	struct search search;
	bool has_work;

	text_copy(job->source.node, sizeof(job->source.node), config->node);
	search = (struct search){ .layout = config->layout,
				  .job = job->source,
				  .span = { uid,
					    job->first_wall_ms - PROC_TICK_MS,
					    job->end_wall_ms },
				  .action = action_for(job, config),
				  .is_reported = job->is_reported };
	/*
	 * A user's FUSE daemon can leave a probe stuck for ever. Make no more
	 * probes while many are stuck.
	 */
	search.probes_mounts = !child_has_many_stuck(search_or_kill) &&
			       dead_mounts_are_possible(&search.span);
	has_work = search.probes_mounts ||
		   (search.action != ESCAPE_NONE &&
		    escapes_are_possible(&config->layout, uid));
	if (has_work)
		start_call(leftovers, job, &search, context);
	else
		finish_search(leftovers, job, &search, context);
}

static void collect_search(struct leftover_search *leftovers,
			   const struct context *context)
{
	struct searched_job *job = leftovers->searched;
	struct search search = { 0 };
	int rc = forked_call_collect(&leftovers->call, context, &search);

	if (rc == -EINPROGRESS)
		return;
	if (rc < 0)
		report_log(context->reporter, REPORT_INFO,
			   "the search for what job %s left was cut short: %s",
			   event_job_word(&job->source).str,
			   error_word(rc).str);
	leftovers->searched = NULL;
	finish_search(leftovers, job, &search, context);
}

/* Bring the job up to date with slurmd's list, and set its due_ms. */
static void plan_search(struct searched_job *job, const struct job_list *jobs,
			const struct node_config *config, int64_t now_ms)
{
	bool is_ready = false;

	if (!job->has_steps)
		is_ready = update_job_end(job, jobs, config);
	if (is_ready)
		job->due_ms = MIN(job->due_ms, now_ms + LEFTOVER_WAIT_MS);
	else
		job->due_ms = NEVER_MS;
}

int64_t leftovers_run_due(struct leftover_search *leftovers,
			  const struct tracked_steps *steps,
			  const struct job_list *jobs,
			  const struct context *context)
{
	int64_t now_ms = clock_now_ms();
	int64_t due_ms = NEVER_MS;
	struct searched_job *next;
	struct searched_job *job;
	size_t unknown_ends = 0;

	if (!leftovers->has_read_ledger)
		take_over(leftovers, &context->config);
	leftovers->has_read_ledger = true;
	if (leftovers->searched)
		collect_search(leftovers, context);
	mark_jobs_with_steps(leftovers, steps);
	for (job = LIST_FIRST(&leftovers->jobs); job; job = next) {
		bool end_is_unknown;

		next = LIST_NEXT(job, link);
		plan_search(job, jobs, &context->config, now_ms);
		/*
		 * Without slurmd's list, nothing tells when a job with no steps
		 * has ended. Forget the oldest such jobs, or they would pile up
		 * without limit.
		 */
		end_is_unknown = !jobs && !job->has_steps &&
				 job->due_ms == NEVER_MS &&
				 job != leftovers->searched;
		if (end_is_unknown)
			unknown_ends++;
		if (end_is_unknown && unknown_ends > LEDGER_ENTRIES_MAX)
			forget_job(leftovers, job, &context->config);
		else if (job->due_ms <= now_ms && !leftovers->searched &&
			 clock_now_ms() < now_ms + JANITOR_SLICE_MS)
			begin_search(leftovers, job, context);
	}
	/* While a call is under way, its end wakes the janitor for the next. */
	if (leftovers->searched)
		return NEVER_MS;
	LIST_FOREACH (job, &leftovers->jobs, link)
		due_ms = MIN(due_ms, job->due_ms);
	return due_ms;
}

void leftovers_clear(struct leftover_search *leftovers,
		     const struct context *context)
{
	struct searched_job *next;

	forked_call_abandon(&leftovers->call, context);
	for (struct searched_job *job = LIST_FIRST(&leftovers->jobs); job;
	     job = next) {
		next = LIST_NEXT(job, link);
		free_job(leftovers, job);
	}
	*leftovers = (struct leftover_search){ 0 };
}
