/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sum of what ended jobs have left behind. */
#include "cli/log/leftover_sums.h"

static void add(uint64_t *sum, uint64_t amount)
{
	*sum += MIN(amount, INT64_MAX - *sum);
}

void leftover_sums_add(struct leftover_sums *leftovers,
		       const struct record *record)
{
	if (!record_is(record, "leftover"))
		return;
	add(&leftovers->shmem_bytes,
	    record_number(record->json, "shmem_bytes"));
	add(&leftovers->mounts, record_count(record->json, "mounts"));
	add(&leftovers->processes, record_number(record->json, "processes"));
}
