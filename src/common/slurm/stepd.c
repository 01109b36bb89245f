/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What both plugins take from slurmstepd's record of its step. */
#include "common/slurm/stepd.h"

void stepd_describe(stepd_step_rec_t *step, const struct site *site,
		    struct event_source *source)
{
	*source = (struct event_source){ .job_id = step->step_id.job_id,
					 .uid = step->uid };
	log_build_step_id_str(&step->step_id, source->step,
			      sizeof(source->step),
			      STEP_ID_FLAG_NO_PREFIX | STEP_ID_FLAG_NO_JOB);
	if (step->user_name)
		text_clean(source->user, sizeof(source->user), step->user_name,
			   strlen(step->user_name));
	text_copy(source->node, sizeof(source->node), site->node);
}
