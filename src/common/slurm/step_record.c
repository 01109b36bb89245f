/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading the identity of a step and its job from slurmstepd's record. */
#include "common/slurm/step_record.h"

#include <inttypes.h>

#include "common/slurm/compat.h"
#include "common/util/environment.h"
#include "common/util/text.h"

static void take_name(char *to, size_t size, const char *name)
{
	if (name)
		text_clean(to, size, name, strlen(name));
}

/*
 * Take the ids of an array or a heterogeneous job only from steps that the
 * controller itself launches. It gives the array's ids to the batch step, and
 * the heterogeneous job's id to the extern step. In any other step, those ids
 * have come from srun, and so from the user.
 *
 * A user's client can ask to launch a step with the extern step's id. slurmd
 * then records the client's address in orig_addr, which is how we tell.
 */
static void find_ids(const stepd_step_rec_t *step, struct job_labels *job)
{
	if (step->batch && step->array_task_id != NO_VAL) {
		job->array_job = step->array_job_id;
		job->array_task = step->array_task_id;
	}
	/* The components of a heterogeneous job have consecutive ids. */
	if (step->step_id.step_id == SLURM_EXTERN_CONT &&
	    step->msg->orig_addr.ss_family == AF_UNSPEC && step->het_job_id &&
	    step->het_job_id <= step->step_id.job_id) {
		job->het_job = step->het_job_id;
		job->het_offset = step->step_id.job_id - job->het_job;
	}
}

static void take_account(struct job_labels *job, const char *account,
			 const char *partition)
{
	take_name(job->account, sizeof(job->account), account);
	take_name(job->partition, sizeof(job->partition), partition);
}

static void find_account(stepd_step_rec_t *step, struct job_labels *job)
{
	slurm_cred_t *cred = step->msg ? step->msg->cred : NULL;
	const slurm_cred_arg_t *args = cred ? slurm_cred_get_args(cred) : NULL;

	/*
	 * A batch step has no credential to read. slurmstepd has put the names
	 * in its environment.
	 */
	if (step->batch)
		take_account(job,
			     environment_get(step->env, "SLURM_JOB_ACCOUNT"),
			     environment_get(step->env, "SLURM_JOB_PARTITION"));
	else if (args)
		take_account(job, args->job_account, args->job_partition);
	if (cred)
		slurm_cred_unlock_args(cred);
}

void step_record_describe(stepd_step_rec_t *step, const char *node,
			  struct event_source *source)
{
	*source = (struct event_source){ .job_id = step->step_id.job_id,
					 .uid = step->uid };
	log_build_step_id_str(&step->step_id, source->step,
			      sizeof(source->step),
			      STEP_ID_FLAG_NO_PREFIX | STEP_ID_FLAG_NO_JOB);
	take_name(source->user, sizeof(source->user), step->user_name);
	text_copy(source->node, sizeof(source->node), node);
	find_ids(step, &source->labels);
	find_account(step, &source->labels);
}

void step_record_find_run(stepd_step_rec_t *step, uint32_t *run,
			  uint64_t *sluid)
{
	slurm_cred_t *cred = step->msg ? step->msg->cred : NULL;
	const slurm_cred_arg_t *args = cred ? slurm_cred_get_args(cred) : NULL;

	*run = 0;
	*sluid = 0;
	if (step->batch) {
		*run = step->envtp->restart_cnt + 1U;
		*sluid = compat_sluid(&step->step_id);
	} else if (args) {
		/* Before 23.11, srun's credential lacks the restart count. */
		*run = SLURM_SINCE(23, 11) ? args->job_restart_cnt + 1U : 0;
		*sluid = compat_sluid(&args->step_id);
	}
	if (cred)
		slurm_cred_unlock_args(cred);
}
