/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a user is told: the option to raise, the comment, the signal. */
#include <signal.h>
#include <fcntl.h>

#include "common/settings/memory_signal.h"
#include "common/util/backoff.h"
#include "plugins/task/cgroup2x/comment/format.h"
#include "plugins/task/cgroup2x/comment/thresholds.h"
#include "plugins/task/cgroup2x/oom/request.h"
#include "plugins/task/cgroup2x/step.h"
#include "support/scratch.h"
#include "support/unit.h"
#include "common/cgroup/memory.h"
#include "plugins/task/cgroup2x/thresholds.h"

#define ANY_OPTION \
	"more, such as twice the job's --mem, --mem-per-cpu or --mem-per-gpu"

static struct text text_of(const char *words)
{
	struct text text = { 0 };

	text_add(&text, "%s", words);
	return text;
}

static struct text advice(const char *first, const char *second,
			  uint64_t job_mb, uint64_t step_mb)
{
	struct text variables[] = { text_of(first), text_of(second) };
	const struct request request = request_find(
		(char *[]){ variables[0].str, variables[1].str, NULL },
		&(struct allocation){ .job_mb = job_mb,
				      .step_mb = step_mb,
				      .node_mb = 10240 });
	struct text text = { 0 };

	request_add_advice(&request, true, 0, &text);
	return text;
}

TEST(an_inherited_variable_is_not_taken_for_the_option)
{
	assert_string_equal(advice("SLURM_MEM_PER_NODE=900",
				   "SLURM_MEM_PER_CPU=2048", 4096, 4096)
				    .str,
			    "more, such as --mem-per-cpu=4G");
	assert_string_equal(advice("SLURM_MEM_PER_NODE=100",
				   "SLURM_MEM_PER_CPU=50", 100, 100)
				    .str,
			    ANY_OPTION);
	assert_string_equal(
		advice("SLURM_MEM_PER_NODE=0", "SLURM_MEM_PER_GPU=1x", 100, 100)
			.str,
		ANY_OPTION);
}

TEST(a_smaller_step_is_put_down_to_srun_only_if_the_job_cannot_explain_it)
{
	assert_string_equal(advice("SLURM_MEM_PER_CPU=512", "", 2048, 1024).str,
			    "more, such as --mem-per-cpu=1G, or raise srun's "
			    "own memory option");
	assert_string_equal(advice("SLURM_MEM_PER_CPU=512", "", 2048, 80).str,
			    "more with srun's own memory option, such as 160M "
			    "of the job's 2G");
}

TEST(the_value_to_try_is_no_more_than_the_node_gives)
{
	assert_string_equal(
		advice("SLURM_MEM_PER_GPU=2048", "", 8192, 8192).str,
		"more, such as --mem-per-gpu=2560M");
	assert_contains(advice("SLURM_MEM_PER_CPU=3413", "", 10239, 10239).str,
			"more or larger nodes");
}

TEST(a_step_that_is_throttled_below_the_nodes_limit_can_ask_for_more)
{
	const struct request request = { { .job_mb = 70,
					   .node_mb = 100,
					   .job_limit_bytes = 100 * MIB,
					   .node_limit_bytes = 100 * MIB },
					 OPTION_PER_NODE,
					 70 };
	struct text text = { 0 };

	request_add_advice(&request, true, 70 * MIB, &text);
	assert_string_equal(text.str, "more, such as --mem=100M");
}

TEST(a_comment_replaces_only_ours_of_a_lower_rank_or_an_earlier_run)
{
	for (enum comment_kind old = COMMENT_THRASH; old < COMMENT_KIND_COUNT;
	     old++) {
		struct text line =
			comment_format(old, 1, "a [storm] was killed");

		for (enum comment_kind kind = COMMENT_THRASH;
		     kind < COMMENT_KIND_COUNT; kind++) {
			assert_int_equal(comment_may_replace(line.str, kind, 1),
					 kind > old);
			assert_true(comment_may_replace(line.str, kind, 2));
		}
		text_add(&line, ",ticket 7");
		assert_false(
			comment_may_replace(line.str, COMMENT_STORM_ENDED, 2));
	}
	assert_true(comment_may_replace(NULL, COMMENT_THRASH, 0));
	assert_false(comment_may_replace("theirs [thrash]", COMMENT_STORM, 0));
	assert_false(
		comment_may_replace("cgroup2x: by hand", COMMENT_STORM, 0));
}

TEST(a_thousand_nodes_take_turns_and_leave_time_for_the_call)
{
	assert_int_equal(step_call_delay_ms(0, 1000), 0);
	assert_int_equal(step_call_delay_ms(1, 2), CALL_DELAY_FIRST_MS);
	assert_true(step_call_delay_ms(500, 1000) >
		    step_call_delay_ms(490, 1000));
	assert_in_range(step_call_delay_ms(999, 1000), CALL_DELAY_FIRST_MS,
			COMMENT_WAIT_MS - 500);
}

static int number_of(const char *name)
{
	return strstr(name, "USR1") ? SIGUSR1 : (int)strtol(name, NULL, 10);
}

static struct memory_signal read_signal(const char *value, struct text *warning)
{
	struct text variable = text_of(MEMORY_SIGNAL_VARIABLE "=");

	text_add(&variable, "%s", value);
	*warning = (struct text){ 0 };
	return memory_signal_read((char *[]){ variable.str, NULL }, number_of,
				  warning);
}

TEST(the_signal_is_read_as_people_write_it_and_a_bad_one_is_explained)
{
	static const char *const bad[][2] = {
		{ "USR1", "[B:]SIGNAL@PERCENT" },
		{ "NONE@90", "no such signal" },
		{ "999@90", "no such signal" },
		{ "9@90", "cannot be caught" },
		{ "USR1@100", "from 1 to 99" },
		{ "USR1@9.5", "from 1 to 99" },
		{ "USR1@\033", "\\x1b" },
	};
	struct text warning;
	struct memory_signal wanted = read_signal(" b:sigusr1@90%\r", &warning);

	assert_string_equal(wanted.name, "USR1");
	assert_true(wanted.batch_only && wanted.number == SIGUSR1 &&
		    !warning.length);
	assert_false(memory_signal_is_due(&wanted, 89 * MIB, 100 * MIB));
	assert_true(memory_signal_is_due(&wanted, 91 * MIB, 100 * MIB));
	assert_false(memory_signal_is_due(&wanted, 1024 * GIB, UINT64_MAX));
	assert_true(!read_signal("", &warning).number && !warning.length);
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		assert_int_equal(read_signal(bad[i][0], &warning).number, 0);
		assert_contains(warning.str, bad[i][1]);
	}
}

TEST(huge_pages_count_towards_the_signal_where_they_are_charged)
{
	const struct stepcg cg = { .backend = backend_for(HIERARCHY_V2) };

	put("memory.stat", "active_anon 10\nactive_file 500\nhugetlb 2000\n");
	assert_int_equal(memory_held_bytes(&cg, AT_FDCWD), 2010);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(an_inherited_variable_is_not_taken_for_the_option),
		SCRATCH_TEST(
			a_smaller_step_is_put_down_to_srun_only_if_the_job_cannot_explain_it),
		SCRATCH_TEST(
			a_comment_replaces_only_ours_of_a_lower_rank_or_an_earlier_run),
		SCRATCH_TEST(
			a_thousand_nodes_take_turns_and_leave_time_for_the_call),
		SCRATCH_TEST(
			the_signal_is_read_as_people_write_it_and_a_bad_one_is_explained),
		SCRATCH_TEST(
			huge_pages_count_towards_the_signal_where_they_are_charged),
		SCRATCH_TEST(
			a_step_that_is_throttled_below_the_nodes_limit_can_ask_for_more),
		SCRATCH_TEST(the_value_to_try_is_no_more_than_the_node_gives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
