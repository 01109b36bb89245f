/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calls to the controller that a step in trouble may make. */
#include "plugins/task/cgroup2x/step_calls.h"

#include "common/slurm/compat.h"
#include "common/slurm/controller.h"
#include "common/util/async_call.h"
#include "common/util/environment.h"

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

static const char *relay_signal(const struct step *step)
{
	const struct memory_signal *wanted = &step->memory_signal;
	int rc;

	if (!wanted->batch_only)
		return compat_signal_step(step->slurm_id,
					  (uint16_t)wanted->number) ?
			       slurm_strerror(errno) :
			       NULL;
	rc = controller_signal_batch_shell(step->source.job_id, wanted->number);
	if (rc < 0)
		return controller_error(rc);
	/* The null signal tells the step's other nodes that it is done. */
	if (step->end_everywhere)
		compat_signal_step(step->slurm_id, 0);
	return NULL;
}

static const char *send_comment(uint32_t job_id, enum comment_kind kind,
				const char *sentence)
{
	int rc = controller_comment_job(job_id, kind, sentence);

	return rc < 0 ? controller_error(rc) : NULL;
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
		step->turn_ms = backoff_turn_ms(record->nodeid, record->nnodes);
	}
	if (step->settings.value[SETTING_JOB_COMMENT])
		step->comment = job_comment_create(&(struct job_comment_config){
			.source = &step->source,
			.reporter = step->reporter,
			.spool_dir = step->site->spool_dir,
			.restarts = restarts_of(record),
			.turn_ms = step->turn_ms,
			.send = send_comment,
		});
}
