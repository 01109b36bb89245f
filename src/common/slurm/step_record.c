/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmstepd's record says of its step and its job. */
#include "common/slurm/step_record.h"

#include <inttypes.h>

#include "common/util/environment.h"
#include "common/util/text.h"

#define DEFAULT_VARIABLE "CGROUP2X_DEF_MEM"

static void take_name(char *to, size_t size, const char *name)
{
	if (name)
		text_clean(to, size, name, strlen(name));
}

/* The components of a heterogeneous job have consecutive ids. */
static void find_het_job(const stepd_step_rec_t *step, struct job_labels *job)
{
	uint64_t leader =
		environment_number(step->env, "SLURM_JOB_ID_HET_GROUP_0");
	uint32_t job_id = step->step_id.job_id;
	struct text name = { 0 };

	if (!leader || leader > job_id)
		return;
	/* The variables may be those of the job that submitted this one. */
	text_add(&name, "SLURM_JOB_ID_HET_GROUP_%u", job_id - (uint32_t)leader);
	if (environment_number(step->env, name.str) != job_id)
		return;
	job->het_job = (uint32_t)leader;
	job->het_offset = job_id - job->het_job;
}

/* A batch step has no credential by now, but slurmstepd has set these. */
static void find_account(stepd_step_rec_t *step, struct job_labels *job)
{
	slurm_cred_t *cred = step->msg ? step->msg->cred : NULL;
	const slurm_cred_arg_t *args = cred ? slurm_cred_get_args(cred) : NULL;

	take_name(job->account, sizeof(job->account),
		  args && args->job_account ?
			  args->job_account :
			  environment_get(step->env, "SLURM_JOB_ACCOUNT"));
	take_name(job->partition, sizeof(job->partition),
		  args && args->job_partition ?
			  args->job_partition :
			  environment_get(step->env, "SLURM_JOB_PARTITION"));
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
	if (step->array_task_id != NO_VAL) {
		source->labels.array_job = step->array_job_id;
		source->labels.array_task = step->array_task_id;
	}
	find_het_job(step, &source->labels);
	find_account(step, &source->labels);
}

void step_record_pass_on_default(void)
{
	struct text value = { 0 };

	text_add(&value, "%" PRIu64, slurm_conf.def_mem_per_cpu);
	setenv(DEFAULT_VARIABLE, value.str, 1);
}

struct request step_record_request(const stepd_step_rec_t *step,
				   const struct job_labels *job)
{
	uint64_t site_mb = environment_number(environ, DEFAULT_VARIABLE);
	struct request_facts facts = {
		.job_mb = step->job_mem,
		.step_mb = step->step_mem,
		.default_mb = site_mb & ~MEM_PER_CPU,
		.default_option = site_mb & MEM_PER_CPU ? OPTION_PER_CPU :
							  OPTION_PER_NODE,
	};

	if (job->het_job)
		snprintf(facts.suffix, sizeof(facts.suffix), "_HET_GROUP_%u",
			 job->het_offset);
	return request_find(step->env, &facts);
}
