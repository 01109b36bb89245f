/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When slurmstepd can allocate beside a job that is near its limit. */
#include <fcntl.h>

#include "common/util/file.h"
#include "plugins/task/cgroup2x/monitor/headroom.h"
#include "plugins/task/cgroup2x/monitor/thresholds.h"
#include "support/calls.h"
#include "support/fake_step.h"
#include "support/scratch.h"
#include "support/unit.h"

#define V1_JOB_DIR "cgroup/memory" SCOPE_PATH "/job_17"
#define V1_MEMORY_DIR "cgroup/memory" STEP_PATH

static void expect(enum hierarchy hierarchy, bool is_left, bool can_be_made)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(hierarchy);
	struct headroom headroom;

	if (hierarchy == HIERARCHY_V2)
		put(JOB_DIR "/memory.current", "4293918720\n");
	headroom_open(&headroom, cg);
	assert_int_equal(headroom_is_left(&headroom), is_left);
	assert_int_equal(headroom_without_cache(&headroom), can_be_made);
	headroom_close(&headroom);
}

TEST(page_cache_makes_room_and_shared_memory_does_not)
{
	/* The job has 1 MiB left, of the 4 that are wanted. */
	expect(HIERARCHY_V2, false, false);
	put(JOB_DIR "/memory.stat",
	    "file 99999999\nshmem 96854272\n"
	    "inactive_file 2097152\nactive_file 1048575\n");
	expect(HIERARCHY_V2, false, false);
	put(JOB_DIR "/memory.stat",
	    "inactive_file 2097152\nactive_file 1048576\n");
	expect(HIERARCHY_V2, false, true);
}

TEST(on_v1_the_step_needs_room_as_well_as_the_job)
{
	put(V1_JOB_DIR "/memory.limit_in_bytes", "16777216\n");
	put(V1_JOB_DIR "/memory.usage_in_bytes", "8388608\n");
	put(V1_MEMORY_DIR "/memory.limit_in_bytes", "8388608\n");
	put(V1_MEMORY_DIR "/memory.usage_in_bytes", "4194304\n");
	expect(HIERARCHY_V1, true, true);
	put(V1_MEMORY_DIR "/memory.usage_in_bytes", "8388608\n");
	expect(HIERARCHY_V1, false, false);
	put(V1_MEMORY_DIR "/memory.stat",
	    "inactive_file 0\nactive_file 0\n"
	    "total_inactive_file 2097152\ntotal_active_file 2097152\n");
	expect(HIERARCHY_V1, false, true);
}

static void fill_job(void)
{
	put_live(JOB_DIR, "memory.current", "4294967296\n");
}

static void empty_job(void)
{
	put_live(JOB_DIR, "memory.current", "0\n");
}

static int64_t time_to_read_ms(void)
{
	const int64_t start_ms = clock_now_ms();
	uint64_t unused;

	assert_int_equal(
		file_read_number(AT_FDCWD, JOB_DIR "/memory.max", &unused), 0);
	return clock_now_ms() - start_ms;
}

TEST(no_file_is_used_while_a_retry_has_taken_the_margin)
{
	struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	struct headroom headroom = { 0 };

	headroom_open(&headroom, cg);
	calls_simulate_time(50, empty_job);
	headroom_keep(&headroom);
	fill_job();
	assert_in_range(time_to_read_ms(), 50, 50 + HEADROOM_GATE_POLL_MS);
	/* A job that stays full holds nothing up for long, and only once. */
	headroom_keep(&headroom);
	fill_job();
	assert_in_range(time_to_read_ms(), HEADROOM_GATE_MS,
			HEADROOM_GATE_MS + HEADROOM_GATE_POLL_MS);
	headroom_keep(&headroom);
	assert_int_equal(time_to_read_ms(), 0);
	headroom_close(&headroom);
	fake_step_destroy(cg);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(page_cache_makes_room_and_shared_memory_does_not),
		SCRATCH_TEST(on_v1_the_step_needs_room_as_well_as_the_job),
		SCRATCH_TEST(
			no_file_is_used_while_a_retry_has_taken_the_margin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
