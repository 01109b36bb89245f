/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the kernel holds a step back at its memory.high. */
#include "common/cgroup/memory.h"
#include "common/util/text.h"
#include "support/fake_step.h"
#include "support/scratch.h"
#include "support/unit.h"

#define SLEEP "__mem_cgroup_handle_over_high"

/* The fake step holds 1,073,741,824 bytes, and its job 4,286,578,688. */
static uint64_t throttled_at(const char *wchan, int stall_percent)
{
	scoped_stepcg struct stepcg *cg = fake_step_create(HIERARCHY_V2);
	struct text path = { 0 };

	text_add(&path, "cgroup/proc/%d/wchan",
		 fake_spawn(&(struct fake_process){ 0 })->pid);
	put(path.str, wchan);
	return memory_throttled_at(cg, stall_percent);
}

TEST(a_thread_in_the_kernels_sleep_counts_at_any_excess)
{
	put(USER_DIR "/memory.high", "1073741824\n");
	assert_int_equal(throttled_at(SLEEP, -1), 0);
	put(USER_DIR "/memory.high", "1070000000\n");
	assert_int_equal(throttled_at(SLEEP, -1), 1070000000);
	assert_int_equal(throttled_at("rpc_wait_bit_killable", -1), 0);
}

TEST(without_a_wchan_it_takes_a_stall_of_half_the_time)
{
	put(JOB_DIR "/memory.high", "4000000000\n");
	put(JOB_DIR "/memory.stat", "inactive_anon 4200000000\n");
	assert_int_equal(throttled_at("0", -1), 0);
	assert_int_equal(throttled_at("0", 49), 0);
	assert_int_equal(throttled_at("0", 50), 4000000000);
}

TEST(a_stall_for_cache_or_for_swap_is_no_throttling)
{
	put(JOB_DIR "/memory.high", "4000000000\n");
	assert_int_equal(throttled_at("0", 99), 0);
	put(JOB_DIR "/memory.stat",
	    "inactive_anon 3900000000\ninactive_file 200000000\n"
	    "slab_reclaimable 180000000\n");
	assert_int_equal(throttled_at("0", 99), 0);
	put(JOB_DIR "/memory.stat", "inactive_anon 4200000000\n");
	put(JOB_DIR "/memory.swap.current", "4096\n");
	assert_int_equal(throttled_at("0", 99), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_thread_in_the_kernels_sleep_counts_at_any_excess),
		SCRATCH_TEST(without_a_wchan_it_takes_a_stall_of_half_the_time),
		SCRATCH_TEST(a_stall_for_cache_or_for_swap_is_no_throttling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
