/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls to the controller that a step in trouble may make. */
#include "plugins/task/cgroup2x/slurm/calls.h"

#include "common/util/async_call.h"
#include "common/util/environment.h"
#include "plugins/task/cgroup2x/slurm/compat.h"

static void log_unreached(const struct step *step, const char *cause)
{
	report_log(step->reporter, REPORT_INFO,
		   "could not reach every node to end the step: %s", cause);
}

static void kill_everywhere(void *data)
{
	const struct step *step = data;

	if (compat_terminate_step(step->slurm_id) != SLURM_SUCCESS)
		log_unreached(step, slurm_strerror(errno));
}

static void cancel_everywhere(void *data)
{
	const struct step *step = data;

	if (compat_signal_step(step->slurm_id, SIG_TERM_KILL) == SLURM_SUCCESS)
		return;
	log_unreached(step, slurm_strerror(errno));
	step_send_sigterm(step);
}

/* Slurm's call comes back to this slurmstepd, and can take long. */
static void start_termination(struct step *step, bool at_once)
{
	struct async_call *call = NULL;
	int rc = async_call_start(&call,
				  at_once ? kill_everywhere : cancel_everywhere,
				  NULL, step);

	if (rc == 0) {
		step->termination = call;
		return;
	}
	log_unreached(step, error_word(rc).str);
	if (!at_once)
		step_send_sigterm(step);
}

static int set_comment(uint32_t job_id, struct text line)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	SLURM_JOB_ID_OF(&update) = job_id;
	update.admin_comment = line.str;
	return slurm_update_job(&update) ? last_error() : 0;
}

static int comment_job(uint32_t job_id, enum comment_kind kind,
		       const char *sentence)
{
	job_info_msg_t *jobs = NULL;
	int rc = 0;

	if (compat_load_job(&jobs, job_id) != SLURM_SUCCESS)
		return last_error();
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if (SLURM_JOB_ID_OF(job) == job_id &&
		    comment_may_replace(job->admin_comment, kind,
					job->restart_cnt))
			rc = set_comment(job_id,
					 comment_format(kind, job->restart_cnt,
							sentence));
	}
	slurm_free_job_info_msg(jobs);
	return rc;
}

/* The controller says which job has the script that this job belongs to. */
static int signal_batch_shell(uint32_t job_id, int signal)
{
	job_info_msg_t *jobs = NULL;
	struct event_source shell = { .job_id = job_id };
	slurm_step_id_t batch = { .step_id = SLURM_BATCH_SCRIPT,
				  .step_het_comp = NO_VAL };

	if (compat_load_job(&jobs, job_id) != SLURM_SUCCESS)
		return last_error();
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if (SLURM_JOB_ID_OF(job) != job_id)
			continue;
		/* Only the first component has the script. */
		if (job->het_job_id)
			shell.job_id = job->het_job_id;
		/* The raw id of one task of an array also means all of them. */
		shell.labels.array_job = job->array_job_id;
		shell.labels.array_task = job->array_task_id;
	}
	slurm_free_job_info_msg(jobs);
	if (slurm_kill_job2(event_job_word(&shell).str, (uint16_t)signal,
			    KILL_JOB_BATCH, NULL))
		return last_error();
	/* The null signal tells the shell's own node that it is done. */
	batch.job_id = shell.job_id;
	compat_signal_step(&batch, 0);
	return 0;
}

static const char *relay_signal(const struct step *step)
{
	const struct memory_signal *wanted = &step->memory_signal;
	int rc;

	if (!wanted->batch_only)
		return compat_signal_step(step->slurm_id,
					  (uint16_t)wanted->number) ?
			       slurm_strerror(errno) :
			       NULL;
	rc = signal_batch_shell(step->source.job_id, wanted->number);
	if (rc < 0)
		return slurm_strerror(-rc);
	/* The null signal tells the step's other nodes that it is done. */
	if (step->end_everywhere)
		compat_signal_step(step->slurm_id, 0);
	return NULL;
}

static const char *send_comment(uint32_t job_id, enum comment_kind kind,
				const char *sentence)
{
	int rc = comment_job(job_id, kind, sentence);

	return rc < 0 ? slurm_strerror(-rc) : NULL;
}

/* A batch step has yet to get the variable, which its srun steps inherit. */
static uint32_t restarts_of(const stepd_step_rec_t *record)
{
	return record->batch ? record->envtp->restart_cnt :
			       (uint32_t)environment_number(
				       record->env, "SLURM_RESTART_COUNT");
}

void step_calls_prepare(struct step *step, const stepd_step_rec_t *record)
{
	step->slurm_id = xmalloc(sizeof(record->step_id));
	/*
	 * slurmd has checked these two numbers against the credential. It has
	 * not checked the SLUID, by which the controller would find the job.
	 */
	*(slurm_step_id_t *)step->slurm_id =
		(slurm_step_id_t){ .job_id = record->step_id.job_id,
				   .step_id = record->step_id.step_id,
				   .step_het_comp = NO_VAL };
	step->relay_signal = relay_signal;
	if (record->nnodes > 1 && !step->is_shell) {
		step->end_everywhere = start_termination;
		step->call_delay_ms =
			step_call_delay_ms(record->nodeid, record->nnodes);
	}
	if (step->settings.value[SETTING_JOB_COMMENT])
		step->comment = job_comment_create(&(struct job_comment_config){
			.source = &step->source,
			.reporter = step->reporter,
			.job_fd = step->cg->job_memory_fd,
			.restarts = restarts_of(record),
			.call_delay_ms = step->call_delay_ms,
			.send = send_comment,
		});
}
