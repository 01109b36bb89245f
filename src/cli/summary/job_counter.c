/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counting each job once under each name, in a fixed amount of memory. */
#include "cli/summary/job_counter.h"

#include <string.h>

/* FNV-1a of the group and the name, into which the job id is then mixed. */
static uint64_t hash_of(unsigned int group, const char *name, uint64_t job_id)
{
	const uint64_t prime = UINT64_C(0x100000001b3);
	uint64_t hash = UINT64_C(0xcbf29ce484222325) ^ group;

	for (hash *= prime; *name; name++)
		hash = (hash ^ (unsigned char)*name) * prime;
	hash = (hash ^ job_id) * UINT64_C(0x9e3779b97f4a7c15);
	hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

/*
 * The slot that holds the mark, or else the free slot where it belongs. A mark
 * is the upper half of a hash, made odd, since 0 stands for a free slot.
 */
static uint32_t *find(uint32_t *set, uint64_t place, uint32_t mark)
{
	while (set[place % JOB_COUNTER_SLOTS] &&
	       set[place % JOB_COUNTER_SLOTS] != mark)
		place++;
	return &set[place % JOB_COUNTER_SLOTS];
}

bool job_counter_add(struct job_counter *counter, unsigned int group,
		     const char *name, uint64_t job_id)
{
	const uint64_t hash = hash_of(group, name, job_id);
	const uint32_t mark = (uint32_t)(hash >> 32) | 1;
	uint32_t *older = counter->sets[(counter->swaps + 1) % 2];
	uint32_t *slot = find(counter->sets[counter->swaps % 2], hash, mark);
	bool is_new;

	if (*slot)
		return false;
	*slot = mark;
	is_new = !*find(older, hash, mark);
	if (++counter->count == JOB_COUNTER_SLOTS / 2) {
		memset(older, 0, sizeof(counter->sets[0]));
		/* At the first swap, the older set was still empty. */
		counter->has_forgotten = counter->swaps > 0;
		counter->swaps++;
		counter->count = 0;
	}
	return is_new;
}
