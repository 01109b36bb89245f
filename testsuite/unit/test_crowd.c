/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which steps count as fork bombs, and which of those keep their KillWait. */
#include <inttypes.h>
#include <stdio.h>

#include "common/cgroup/crowd.h"
#include "common/cgroup/memory.h"
#include "support/fake_step.h"
#include "support/scratch.h"
#include "support/unit.h"

#define STEPD 40

static void fill(const char *cap, int processes, int threads, int refusals)
{
	char pids[8192] = "";
	size_t length = 0;

	for (int i = 0; i < processes; i++)
		length += (size_t)snprintf(pids + length, sizeof(pids) - length,
					   "%d\n", FIRST_FAKE_PID + i);
	put(USER_DIR "/cgroup.procs", pids);
	put(USER_DIR "/pids.max", cap);
	put(USER_DIR "/memory.current", "966367637\n");
	put_live(USER_DIR, "pids.current", "%d\n", processes + threads);
	put_live(USER_DIR, "pids.events", "max %d\n", refusals);
}

static bool is_bomb(const struct stepcg *cg, bool starves_stepd)
{
	return crowd_may_be_bomb(cg, starves_stepd) && crowd_bomb_size(cg);
}

TEST(a_bomb_has_hit_its_cap_or_starves_slurmstepd)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);

	fill("4096", 256, 0, 0);
	assert_false(is_bomb(cg, false));
	assert_true(is_bomb(cg, true));
	fill("4096", 256, 0, 1);
	assert_true(is_bomb(cg, false));
	assert_int_equal(crowd_bomb_size(cg), 256);
}

TEST(a_crowd_that_fills_its_memory_is_a_bomb_too)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);

	fill("4096", 256, 0, 0);
	put(USER_DIR "/memory.current", "966367638\n");
	assert_true(is_bomb(cg, false));
}

/* The job's limit afterwards, beside a step whose limit is 1,024 MiB. */
static uint64_t job_mib_after(uint64_t step_mib, uint64_t job_limit_mib)
{
	struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	struct memory_usage usage;

	put(JOB_DIR "/memory.high", "max");
	put_live(JOB_DIR, "memory.max", "%" PRIu64, job_limit_mib << 20);
	put_live(USER_DIR, "memory.current", "%" PRIu64, step_mib << 20);
	memory_keep_room_beside_step(cg);
	assert_int_equal(memory_keep_room_beside_step(cg), -EALREADY);
	memory_read_sizes(cg, &usage);
	assert_int_equal(usage.step_limit_bytes >> 20, 1024);
	fake_step_destroy(cg);
	return usage.job_limit_bytes >> 20;
}

TEST(a_running_job_gets_no_more_than_64_mib_beside_a_full_step)
{
	assert_int_equal(job_mib_after(1000, 1024), 1088);
	assert_int_equal(job_mib_after(1000, 1060), 1088);
	assert_int_equal(job_mib_after(1000, 2048), 2048);
	assert_int_equal(job_mib_after(1000, 1000), 1000);
	assert_int_equal(job_mib_after(900, 1024), 1024);
}

TEST(few_processes_for_its_cpus_make_no_bomb)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);

	fill("4096", 255, 3841, 1);
	assert_false(is_bomb(cg, true));
	fill("524288", 900, 0, 0);
	assert_false(is_bomb(cg, true));
	fill("199", 199, 0, 1);
	assert_false(is_bomb(cg, true));
}

TEST(a_step_without_a_cap_is_no_bomb)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);

	assert_false(is_bomb(cg, true));
	fill("max", 900, 0, 1);
	assert_false(is_bomb(cg, true));
}

static bool needs_grace_with(const struct fake_process *second_task)
{
	struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	pid_t first = fake_spawn(&(struct fake_process){ 0 })->pid;
	bool needs;

	/* No task, and so of no account. */
	fake_spawn(&(struct fake_process){ .catches_term = true });
	put_live("cgroup/proc/40/task/40", "children", "%d %d ", first,
		 fake_spawn(second_task)->pid);
	needs = crowd_needs_grace(STEPD);
	fake_step_destroy(cg);
	return needs;
}

TEST(any_task_with_a_handler_or_a_core_dump_needs_grace)
{
	assert_false(needs_grace_with(&(struct fake_process){ 0 }));
	assert_true(needs_grace_with(
		&(struct fake_process){ .catches_term = true }));
	assert_true(
		needs_grace_with(&(struct fake_process){ .dumping = true }));
}

TEST(tasks_that_cannot_be_listed_need_grace)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);

	assert_true(crowd_needs_grace(STEPD));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_bomb_has_hit_its_cap_or_starves_slurmstepd),
		SCRATCH_TEST(a_crowd_that_fills_its_memory_is_a_bomb_too),
		SCRATCH_TEST(
			a_running_job_gets_no_more_than_64_mib_beside_a_full_step),
		SCRATCH_TEST(few_processes_for_its_cpus_make_no_bomb),
		SCRATCH_TEST(a_step_without_a_cap_is_no_bomb),
		SCRATCH_TEST(
			any_task_with_a_handler_or_a_core_dump_needs_grace),
		SCRATCH_TEST(tasks_that_cannot_be_listed_need_grace),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
