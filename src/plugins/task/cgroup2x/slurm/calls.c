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

/* If Slurm cannot be reached, at least this node's tasks get SIGTERM. */
static void cancel_everywhere(void *data)
{
	const struct step *step = data;

	if (compat_signal_step(step->slurm_id, SIG_TERM_KILL) == SLURM_SUCCESS)
		return;
	log_unreached(step, slurm_strerror(errno));
	step_send_sigterm(step);
}

/*
 * This is step->end_everywhere. The call runs on a thread of its own, because
 * Slurm passes it on to this very slurmstepd, and can take long to answer.
 */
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

/* Read the job's AdminComment, and replace it if ours outranks it. */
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

/*
 * Have Slurm signal the batch shell that this job belongs to. The controller is
 * asked first, for the id under which that shell can be signalled.
 */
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
		/* Only a heterogeneous job's first component has a shell. */
		if (job->het_job_id)
			shell.job_id = job->het_job_id;
		/*
		 * One task of an array has the id of the whole array. The form
		 * ARRAY_TASK keeps the signal from the other tasks.
		 */
		shell.labels.array_job = job->array_job_id;
		shell.labels.array_task = job->array_task_id;
	}
	slurm_free_job_info_msg(jobs);
	if (slurm_kill_job2(event_job_word(&shell).str, (uint16_t)signal,
			    KILL_JOB_BATCH, NULL))
		return last_error();
	/*
	 * The signal has not passed through proctrack. Signal 0 does, and tells
	 * the monitor on the shell's node that the signal has been sent.
	 */
	batch.job_id = shell.job_id;
	compat_signal_step(&batch, 0);
	return 0;
}

/* This is step->relay_signal. */
static const char *relay_signal(const struct step *step)
{
	const struct memory_signal *wanted = &step->memory_signal;
	int rc;

	if (!wanted->batch_only) {
		rc = compat_signal_step(step->slurm_id,
					(uint16_t)wanted->number);
		return rc ? slurm_strerror(errno) : NULL;
	}
	rc = signal_batch_shell(step->source.job_id, wanted->number);
	if (rc < 0)
		return slurm_strerror(-rc);
	/* Signal 0 tells the step's other nodes that the signal is sent. */
	if (step_spans_nodes(step))
		compat_signal_step(step->slurm_id, 0);
	return NULL;
}

static const char *send_comment(uint32_t job_id, enum comment_kind kind,
				const char *sentence)
{
	int rc = comment_job(job_id, kind, sentence);

	return rc < 0 ? slurm_strerror(-rc) : NULL;
}

/*
 * How often the job has been requeued. A batch step's environment does not have
 * SLURM_RESTART_COUNT yet, but the steps of its sruns inherit it.
 */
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
	 * Copy only the ids of the job and the step, which slurmd has checked
	 * against the credential. slurmd has not checked the SLUID, which is
	 * Slurm's id for one run of a job. The controller would look the job up
	 * by its SLUID, so a forged one could make us signal another job.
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
