/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sum of what ended jobs have left behind. */
#include "cli/log/leftover_sums.h"

#include "cli/output.h"

/* A job id has 26 bits. Those above tell the cluster in a federation. */
#define JOB_IDS ((size_t)1 << 26)

static void add(uint64_t *sum, uint64_t amount)
{
	*sum += MIN(amount, INT64_MAX - *sum);
}

void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record)
{
	size_t job = record->job_id % JOB_IDS;
	uint64_t bit = UINT64_C(1) << job % 64;

	if (!record_is(record, "leftover"))
		return;
	if (!leftovers->seen)
		leftovers->seen = must(calloc(JOB_IDS / 64, sizeof(bit)));
	leftovers->jobs += !(leftovers->seen[job / 64] & bit);
	leftovers->seen[job / 64] |= bit;
	add(&leftovers->shmem_bytes,
	    record_number(record->json, "shmem_bytes"));
	add(&leftovers->mounts, record_count(record->json, "mounts"));
	add(&leftovers->processes, record_number(record->json, "processes"));
}

void leftover_sums_finish(struct leftover_sums *leftovers)
{
	free(leftovers->seen);
	leftovers->seen = NULL;
}
