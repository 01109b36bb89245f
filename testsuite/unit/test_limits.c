/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits that a step is given, and thrashing under them. */
#include "plugins/task/cgroup2x/confine/rules.h"
#include "plugins/task/cgroup2x/thrash/rule.h"
#include "support/unit.h"

static const struct memory_rule defaults = {
	.node_mb = 8192,
	.min_ram_mb = 30,
	.constrain_ram = true,
	.allowed_ram_percent = 100,
	.max_ram_percent = 100,
	.max_swap_percent = 100,
};

static void expect_mb(const struct memory_rule *rule, uint64_t request,
		      uint64_t hard, uint64_t soft, uint64_t with_swap)
{
	struct memory_limits limits = limits_for_memory(rule, request);

	assert_int_equal(limits.hard_bytes, hard * MIB);
	assert_int_equal(limits.soft_bytes, soft * MIB);
	assert_int_equal(limits.with_swap_bytes, with_swap * MIB);
}

TEST(a_request_is_the_limit_between_the_floor_and_the_node)
{
	expect_mb(&defaults, 1000, 1000, 1000, 1000);
	expect_mb(&defaults, 1, 30, 30, 30);
	expect_mb(&defaults, 9000, 8192, 8192, 8192);
	expect_mb(&defaults, 0, 8192, 8192, 8192);
}

TEST(percentages_scale_and_cap_a_request)
{
	struct memory_rule rule = defaults;

	rule.allowed_ram_percent = 150;
	rule.allowed_swap_percent = 25;
	expect_mb(&rule, 1000, 1500, 1000, 1750);
	rule.allowed_ram_percent = 50;
	expect_mb(&rule, 1000, 500, 500, 750);
	rule.max_ram_percent = 25;
	rule.max_swap_percent = 12.5F;
	expect_mb(&rule, 8000, 2048, 2048, 3072);
}

TEST(with_only_swap_constrained_the_sum_is_the_hard_limit)
{
	struct memory_rule rule = defaults;

	rule.constrain_ram = false;
	rule.allowed_ram_percent = 50;
	rule.allowed_swap_percent = 50;
	expect_mb(&rule, 1000, 1500, 1000, 1500);
}

TEST(kernel_memory_is_a_share_of_the_hard_limit)
{
	assert_int_equal(limit_for_kmem(GIB, -1, 100, 30), GIB);
	assert_int_equal(limit_for_kmem(GIB, -1, 25, 30), 256 * MIB);
	assert_int_equal(limit_for_kmem(GIB, 4096, 100, 30), 30 * MIB);
}

TEST(pids_go_by_cpus_up_to_half_of_the_node)
{
	assert_int_equal(limit_for_pids(4096, 2, 4194304), 8192);
	assert_int_equal(limit_for_pids(4096, 0, 4194304), 4096);
	assert_int_equal(limit_for_pids(4096, 64, 32768), 16384);
	assert_int_equal(limit_for_pids(0, 64, 32768), 0);
}

/* What each kind of step adds to its counters in 2 s. */
#define SAMPLE .time_ms = 2000, .has_refaults = true, .has_stall = true
static const struct thrash_sample thrashing = { SAMPLE, .major_faults = 20000,
						.refaults = 200000,
						.user_us = 20000,
						.stall_us = 1800000 };
static const struct thrash_sample computing = { SAMPLE, .user_us = 2000000 };
static const struct thrash_sample rereading = { SAMPLE, .refaults = 200000,
						.user_us = 20000,
						.stall_us = 900000 };
static const struct thrash_sample mapping = { SAMPLE, .major_faults = 20000,
					      .user_us = 20000 };
static const struct thrash_sample throttled = { SAMPLE,
						.throttled_at_bytes = 1 };

/* The first of so many samples to be reported, from 1; or 0. */
static int reported_at(struct thrash *thrash,
		       const struct thrash_sample *growth, int samples)
{
	for (int i = 1; i <= samples; i++) {
		struct thrash_sample next = *growth;

		next.time_ms += thrash->last.time_ms;
		next.major_faults += thrash->last.major_faults;
		next.refaults += thrash->last.refaults;
		next.user_us += thrash->last.user_us;
		next.stall_us += thrash->last.stall_us;
		if (thrash_add_sample(thrash, &next, 60000))
			return i;
	}
	return 0;
}

TEST(thrashing_is_called_after_a_whole_window_with_or_without_psi)
{
	struct thrash_sample without_psi = thrashing;

	without_psi.has_stall = false;
	without_psi.stall_us = 0;
	assert_int_equal(reported_at(&(struct thrash){ 0 }, &thrashing, 99),
			 31);
	assert_int_equal(reported_at(&(struct thrash){ 0 }, &without_psi, 99),
			 31);
}

static int load_reported_at(uint64_t faults_per_second, uint64_t work_percent,
			    uint64_t stall_percent)
{
	struct thrash_sample sample = { SAMPLE,
					.major_faults = 2 * faults_per_second,
					.refaults = 2 * faults_per_second,
					.user_us = 20000 * work_percent,
					.stall_us = 20000 * stall_percent };

	return reported_at(&(struct thrash){ 0 }, &sample, 99);
}

/* Linux 7.3 books most of the wait for a mapped file as I/O. */
TEST(a_small_stall_is_enough_and_a_trace_is_not)
{
	assert_int_equal(load_reported_at(10000, 1, 8), 31);
	assert_int_equal(load_reported_at(1000, 1, 4), 31);
	assert_int_equal(load_reported_at(1000, 1, 3), 0);
	assert_int_equal(load_reported_at(10000, 1, 1), 0);
}

TEST(a_step_that_works_between_its_faults_is_not_thrashing)
{
	/* Fast swap, and then a slow disk. */
	assert_int_equal(load_reported_at(1000, 91, 9), 0);
	assert_int_equal(load_reported_at(100, 50, 20), 0);
	/* Many threads, each of which mostly waits. */
	assert_int_equal(load_reported_at(640000, 640, 100), 31);
}

TEST(a_throttled_step_is_called_after_a_window_and_a_moment_is_not)
{
	struct thrash thrash = { 0 };

	assert_int_equal(reported_at(&(struct thrash){ 0 }, &throttled, 99),
			 31);
	for (int i = 0; i < 99; i++) {
		assert_int_equal(reported_at(&thrash, &throttled, 2), 0);
		assert_int_equal(reported_at(&thrash, &computing, 1), 0);
	}
}

TEST(computing_and_streaming_are_not_thrashing)
{
	assert_int_equal(reported_at(&(struct thrash){ 0 }, &computing, 99), 0);
	assert_int_equal(reported_at(&(struct thrash){ 0 }, &rereading, 99), 0);
	assert_int_equal(reported_at(&(struct thrash){ 0 }, &mapping, 99), 0);
}

TEST(a_short_lull_delays_the_report_and_a_long_one_starts_it_again)
{
	struct thrash thrash = { 0 };

	assert_int_equal(reported_at(&thrash, &thrashing, 21), 0);
	assert_int_equal(reported_at(&thrash, &computing, 1), 0);
	assert_in_range(reported_at(&thrash, &thrashing, 99), 10, 15);
	reported_at(&thrash, &computing, 40);
	assert_int_equal(reported_at(&thrash, &thrashing, 99), 30);
}

TEST(a_gap_counts_only_if_the_step_was_throttled_throughout)
{
	for (uint64_t stall_s = 1; stall_s <= 15; stall_s += 14) {
		struct thrash_sample sample = { .time_ms = 1000,
						.has_stall = true,
						.throttled_at_bytes = GIB };
		struct thrash thrash = { 0 };

		assert_false(thrash_add_sample(&thrash, &sample, 10000));
		sample.time_ms += 16000;
		sample.stall_us = stall_s * 1000000;
		assert_int_equal(thrash_add_sample(&thrash, &sample, 10000),
				 stall_s == 15);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_gap_counts_only_if_the_step_was_throttled_throughout),
		cmocka_unit_test(
			a_request_is_the_limit_between_the_floor_and_the_node),
		cmocka_unit_test(
			a_throttled_step_is_called_after_a_window_and_a_moment_is_not),
		cmocka_unit_test(percentages_scale_and_cap_a_request),
		cmocka_unit_test(
			with_only_swap_constrained_the_sum_is_the_hard_limit),
		cmocka_unit_test(kernel_memory_is_a_share_of_the_hard_limit),
		cmocka_unit_test(pids_go_by_cpus_up_to_half_of_the_node),
		cmocka_unit_test(
			thrashing_is_called_after_a_whole_window_with_or_without_psi),
		cmocka_unit_test(a_small_stall_is_enough_and_a_trace_is_not),
		cmocka_unit_test(
			a_step_that_works_between_its_faults_is_not_thrashing),
		cmocka_unit_test(computing_and_streaming_are_not_thrashing),
		cmocka_unit_test(
			a_short_lull_delays_the_report_and_a_long_one_starts_it_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
