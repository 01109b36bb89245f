/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's numbers for jobs and steps. */
#include "janitor/slurm/ids.h"

#include "common/slurm/headers.h"
#include "common/util/text.h"

uint32_t step_number_of(const char *step)
{
	uint64_t number = NO_VAL;

	if (text_starts(step, "batch"))
		return SLURM_BATCH_SCRIPT;
	if (text_starts(step, "extern"))
		return SLURM_EXTERN_CONT;
	if (text_starts(step, "interactive"))
		return SLURM_INTERACTIVE_STEP;
	text_number(step, 10, &number);
	return (uint32_t)number;
}

bool job_is_no_allocate(uint32_t job_id)
{
	return job_id >= MIN_NOALLOC_JOBID && job_id <= MAX_NOALLOC_JOBID;
}
