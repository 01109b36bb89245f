/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose memory is left, when the kernel gives only a total. */
#include <inttypes.h>
#include <sys/stat.h>

#include "common/leftovers/ledger.h"
#include "common/leftovers/shared_memory.h"
#include "common/leftovers/thresholds.h"
#include "common/util/text.h"
#include "support/calls.h"
#include "support/scratch.h"
#include "support/unit.h"

#define SCOPE "/system.slice/slurmstepd.scope"

static const struct layout layout = { .hierarchy = HIERARCHY_V2,
				      .mount = "cgroup",
				      .slice = "/system.slice" };
static const struct shared_memory left = { &layout, NULL, "." };

static void set_shmem(const char *dir, uint64_t megabytes)
{
	struct text path = { 0 };
	struct text content = { 0 };

	text_add(&path, "cgroup" SCOPE "/%s/memory.stat", dir);
	text_add(&content, "anon 1\nshmem %" PRIu64 "\n", megabytes * MIB);
	put(path.str, content.str);
}

/* A step ends while its job holds that much, and Slurm's scope all_mb. */
static void end_step(uint32_t job_id, uint64_t job_mb, uint64_t all_mb,
		     bool is_last)
{
	scoped_stepcg struct stepcg *cg = NULL;
	struct text job = { 0 };
	struct text path = { 0 };

	text_add(&job, "job_%u", job_id);
	set_shmem(".", all_mb);
	set_shmem(job.str, job_mb);
	text_add(&path, "cgroup" SCOPE "/%s/step_0", job.str);
	mkdir(path.str, 0700);
	assert_int_equal(stepcg_open(&cg, &layout, path.str + strlen("cgroup")),
			 0);
	clock_sleep_ms(2);
	shared_memory_enter(&left, cg,
			    &(struct event_source){ .job_id = job_id });
	*strrchr(path.str, '/') = '\0';
	if (is_last)
		remove_all(path.str);
}

static uint64_t settle(uint32_t job_id)
{
	uint64_t bytes = shared_memory_left_by(&left, job_id);

	shared_memory_settle(&left, job_id);
	return bytes;
}

static void expect_holders(const char *expected)
{
	scoped_json struct json_object *holders =
		shared_memory_holders(&left, shared_memory_total(&left));
	struct json_object *holder;
	struct text text = { 0 };

	for (size_t i = 0; (holder = json_object_array_get_idx(holders, i));
	     i++)
		text_add(&text, "%" PRIu64 ":%" PRIu64 " ",
			 field_number(holder, "job"),
			 field_number(holder, "shmem_bytes") / MIB);
	assert_string_equal(text.str, expected);
}

TEST(a_job_is_blamed_once_and_not_while_it_runs)
{
	end_step(1, 50, 50, false);
	expect_holders("");
	end_step(1, 80, 80, true);
	expect_holders("1:80 ");
	assert_int_equal(settle(1), 80 * MIB);
	assert_int_equal(settle(1), 0);
	end_step(2, 100, 180, true);
	assert_int_equal(settle(2), 100 * MIB);
	expect_holders("2:100 1:80 ");
}

TEST(a_job_whose_epilog_cleans_up_is_not_blamed_for_older_memory)
{
	end_step(1, 80, 80, true);
	settle(1);
	end_step(2, 50, 130, true);
	set_shmem(".", 80);
	assert_int_equal(settle(2), 0);
	expect_holders("1:80 ");
}

TEST(a_job_is_not_credited_with_what_is_removed_of_anothers)
{
	end_step(1, 100, 100, true);
	settle(1);
	end_step(2, 20, 120, true);
	set_shmem(".", 110);
	assert_int_equal(settle(2), 20 * MIB);
}

TEST(memory_that_has_gone_does_not_come_back_with_another_jobs)
{
	end_step(1, 80, 80, true);
	settle(1);
	end_step(2, 90, 90, true);
	expect_holders("2:90 ");
	assert_int_equal(settle(2), 90 * MIB);
	expect_holders("2:90 ");
}

TEST(no_fault_has_a_job_blamed_for_more_than_it_left)
{
	bool has_failed = true;

	for (uint64_t nth = 1; has_failed; nth++) {
		end_step(1, 80, 80, true);
		calls_fail(nth, 1);
		assert_in_range(settle(1), 0, 80 * MIB);
		has_failed = calls_stop_failing();
		if (!has_failed)
			expect_holders("1:80 ");
		remove_all("cgroup2x.left");
	}
}

TEST(the_ledger_is_bounded_and_passes_over_a_damaged_entry)
{
	scoped_json struct json_object *entries = NULL;

	for (unsigned int i = 1; i <= LEDGER_ENTRIES_MAX + 2; i++) {
		struct json_object *entry = json_object_new_object();
		struct text name = { 0 };

		text_add(&name, "kind.%u", i);
		field_set_number(entry, "noted_ms", i);
		assert_int_equal(ledger_put(".", name.str, entry), 0);
	}
	put("cgroup2x.left/kind.cut", "{\"job\":");
	ledger_trim(".", "kind");
	entries = ledger_read(".", "kind");
	assert_int_equal(json_object_object_length(entries),
			 LEDGER_ENTRIES_MAX);
	assert_null(json_object_object_get(entries, "kind.2"));
	assert_non_null(json_object_object_get(entries, "kind.3"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_job_is_blamed_once_and_not_while_it_runs),
		SCRATCH_TEST(no_fault_has_a_job_blamed_for_more_than_it_left),
		SCRATCH_TEST(
			a_job_whose_epilog_cleans_up_is_not_blamed_for_older_memory),
		SCRATCH_TEST(
			memory_that_has_gone_does_not_come_back_with_another_jobs),
		SCRATCH_TEST(
			the_ledger_is_bounded_and_passes_over_a_damaged_entry),
		SCRATCH_TEST(
			a_job_is_not_credited_with_what_is_removed_of_anothers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
