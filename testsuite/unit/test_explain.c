/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line for an OOM kill, for each kind of facts. */
#include "plugins/task/cgroup2x/oom/explain.h"
#include "support/unit.h"

/*
 * Sizes are in MiB. The job asks for 100 of a node's 1000, unless a row says
 * so.
 */
static const struct row {
	const char *ending;
	uint64_t victim, private, other_victims, shmem, unwritten;
	uint64_t asked, limit, first_limit, node_limit;
	bool has_no_victim;
} rows[] = {
	{ "a (pid 7, 99.0 MiB) was killed on n1: job 17 reached its memory "
	  "limit of 100.0 MiB. Ask for more, such as --mem=200M.",
	  .victim = 99 },
	{ "1 process was killed on n1: job 17 reached its memory limit of "
	  "100.0 MiB. Ask for more, such as --mem=200M.",
	  .has_no_victim = true, .private = 90 },
	/* The victim's successor has already taken its place. */
	{ "limit of 100.0 MiB. Ask for more, such as --mem=200M.", .victim = 99,
	  .private = 80 },
	{ "MiB. The step's other processes held 80.0 MiB. Ask for more, such "
	  "as --mem=200M.",
	  .victim = 20, .private = 95 },
	{ "a (pid 7) was killed on n1: job 17 reached its memory limit of "
	  "100.0 MiB. The step's other processes held 98.0 MiB. Ask for more, "
	  "such as --mem=200M.",
	  .other_victims = 98 },
	{ "MiB. 60.0 MiB of that was shared memory, or files in /dev/shm or "
	  "another tmpfs. Keep less there, or ask for more, such as "
	  "--mem=200M.",
	  .victim = 10, .private = 28, .shmem = 60 },
	/* A large victim is still being freed. */
	{ "another tmpfs. Keep less there, or ask for more, such as "
	  "--mem=200M.",
	  .victim = 64, .private = 64, .shmem = 35 },
	{ "MiB. 96.0 MiB of that was data waiting to be written, so a file "
	  "system may be stalled. If one is, tell your administrator. If not, "
	  "ask for more, such as --mem=200M.",
	  .victim = 1, .unwritten = 96 },
	{ "limit of 100.0 MiB. Ask for more, such as --mem=200M.", .victim = 80,
	  .shmem = 10, .unwritten = 10 },
	{ "MiB. Ask for more or larger nodes: the job has all that this one "
	  "gives.",
	  .victim = 999, .asked = 1000 },
	{ "MiB. The site sets the limit at 20% of the request. Ask for more, "
	  "such as --mem=1000M.",
	  .victim = 99, .asked = 500, .limit = 100 },
	{ "MiB. The site sets the limit at 50% of the request. Ask for more or "
	  "larger nodes: the job has all that this one gives.",
	  .victim = 99, .asked = 200, .limit = 100, .node_limit = 100 },
	{ "MiB. The limit was lowered from 500.0 MiB while the step ran. Ask "
	  "for more, such as --mem=1000M.",
	  .victim = 99, .asked = 500, .limit = 100, .first_limit = 500 },
	{ "limit of 150.0 MiB. Ask for more, such as --mem=200M.",
	  .victim = 149, .limit = 150 },
	{ "Ask for more, such as --mem=1000M.", .victim = 599, .asked = 600 },
	{ "Ask for more, such as --mem=400M.", .victim = 299, .asked = 300,
	  .node_limit = 400 },
};

static uint64_t either(uint64_t value, uint64_t otherwise)
{
	return value ? value : otherwise;
}

static struct text explain(const struct row *row)
{
	const uint64_t asked = either(row->asked, 100);
	const uint64_t limit = either(row->limit, asked);
	const struct request request = {
		{ .job_mb = asked,
		  .step_mb = asked,
		  .node_mb = 1000,
		  .job_limit_bytes = either(row->first_limit, limit) * MIB,
		  .node_limit_bytes = either(row->node_limit, 1000) * MIB },
		OPTION_PER_NODE,
		asked
	};
	const struct kmsg_kill victim = { .pid = 7,
					  .name = "a",
					  .resident_bytes = row->victim * MIB };
	struct text text = { 0 };

	oom_explain(
		&(struct oom_facts){
			.source = &(struct event_source){ .job_id = 17,
							  .node = "n1" },
			.request = &request,
			.blame = BLAME_JOB,
			.usage = { .job_limit_bytes = limit * MIB,
				   .private_bytes = row->private * MIB,
				   .shmem_bytes = row->shmem * MIB,
				   .unwritten_bytes = row->unwritten * MIB },
			.kills = 1,
			.victim = row->has_no_victim ? NULL : &victim,
			.other_victims_bytes = row->other_victims * MIB },
		&text);
	return text;
}

TEST(the_line_gives_the_one_fact_that_explains_the_kill)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct text text = explain(&rows[i]);

		assert_string_equal(
			text.str + growth(strlen(rows[i].ending), text.length),
			rows[i].ending);
	}
}

TEST(a_plain_kill_on_a_large_cluster_fits_in_180_characters)
{
	const struct kmsg_kill victim = { .pid = 4194303,
					  .name = "python3",
					  .resident_bytes = 3900 * MIB };
	const uint32_t rank = 127;
	struct text text = { 0 };

	text_add(&text, "cgroup2x: ");
	oom_explain(
		&(struct oom_facts){
			.source = &(
				struct event_source){ .job_id = 12345678,
						      .step = "0",
						      .node = "gpu-node-017" },
			.request = &(struct request){ { .job_mb = 4000,
							.step_mb = 4000 },
						      OPTION_PER_CPU,
						      500 },
			.blame = BLAME_STEP,
			.usage = { .step_limit_bytes = 4000 * MIB },
			.kills = 1,
			.victim = &victim,
			.rank = &rank },
		&text);
	assert_contains(text.str, "task 127");
	assert_contains(text.str, "such as --mem-per-cpu=1000M.");
	assert_in_range(text.length, 1, 180);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			the_line_gives_the_one_fact_that_explains_the_kill),
		cmocka_unit_test(
			a_plain_kill_on_a_large_cluster_fits_in_180_characters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
