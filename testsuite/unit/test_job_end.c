/* SPDX-License-Identifier: GPL-2.0-or-later */
/* slurmd's list of jobs, and what it says of a step's run. */
#include <sys/stat.h>

#include "janitor/steps/job_end.h"
#include "support/cred_file.h"
#include "support/scratch.h"
#include "support/unit.h"

#define RUN_1 UINT64_C(0x8000000000000001)
#define RUN_2 UINT64_C(0x8000000000000002)

static const struct job_entry two_jobs[] = {
	{ 17, RUN_1, 1800000000, 1800000100 },
	{ 0x03ffffff, RUN_2, 1800000050, 0 },
};

TEST(the_list_is_read_in_each_layout)
{
	for (enum cred_layout layout = 0; layout < LAYOUT_COUNT; layout++) {
		scoped_free struct job_list *list = NULL;

		cred_file_save(layout, two_jobs, COUNT_OF(two_jobs));
		assert_int_equal(cred_state_read("spool", &list), 0);
		assert_int_equal(list->count, COUNT_OF(two_jobs));
		for (size_t i = 0; i < list->count; i++) {
			const struct job_entry *read = &list->entries[i];
			const struct job_entry *saved = &two_jobs[i];

			assert_int_equal(read->job_id, saved->job_id);
			assert_int_equal(read->sluid, layout >= LAYOUT_25_11 ?
							      saved->sluid :
							      0);
			assert_int_equal(read->added_s, saved->added_s);
			assert_int_equal(read->revoked_s, saved->revoked_s);
		}
	}
}

TEST(a_list_that_is_cut_short_anywhere_is_refused)
{
	for (enum cred_layout layout = 0; layout < LAYOUT_COUNT; layout++) {
		struct job_list *list = NULL;
		struct stat status;

		cred_file_save(layout, two_jobs, COUNT_OF(two_jobs));
		assert_int_equal(stat(CRED_FILE, &status), 0);
		while (status.st_size--) {
			assert_int_equal(truncate(CRED_FILE, status.st_size),
					 0);
			assert_int_equal(cred_state_read("spool", &list),
					 -EBADMSG);
		}
	}
}

TEST(the_layout_of_a_newer_slurm_is_not_guessed_at)
{
	struct job_list *list = NULL;

	assert_int_equal(cred_state_read("spool", &list), -ENOENT);
	put_bytes(CRED_FILE, (uint8_t[10]){ 46 }, 10);
	assert_int_equal(cred_state_read("spool", &list), 0);
	free(list);
	put_bytes(CRED_FILE, (uint8_t[10]){ 47 }, 10);
	assert_int_equal(cred_state_read("spool", &list), -EPROTONOSUPPORT);
}

TEST(a_revocation_ends_only_the_steps_that_were_known_before_it)
{
	/* clang-format off */
	static const struct {
		uint64_t sluid;
		struct job_entry first[2], second[2];
		enum job_status status;
	} rows[] = {
		/* Another job ends; then this one, listed before or not. */
		{ 0, { { 17, 0, 100, 0 } }, { { 16, 0, 100, 200 } }, JOB_RUNS },
		{ 0, { { 17, 0, 100, 0 } }, { { 17, 0, 100, 200 } }, JOB_OVER },
		{ 0, { { 0 } }, { { 17, 0, 100, 200 } }, JOB_OVER },
		/* The clock was set back in between. */
		{ 0, { { 17, 0, 100, 0 } }, { { 17, 0, 100, 40 } }, JOB_OVER },
		/* The revocation stays, expires, is lifted, or is renewed. */
		{ 0, { { 17, 0, 100, 200 } }, { { 17, 0, 100, 200 } },
		  JOB_IN_DOUBT },
		{ 0, { { 17, 0, 100, 200 } }, { { 0 } }, JOB_IN_DOUBT },
		{ 0, { { 17, 0, 100, 200 } }, { { 17, 0, 300, 0 } }, JOB_RUNS },
		{ 0, { { 17, 0, 100, 200 } }, { { 17, 0, 150, 200 } }, JOB_OVER },
		/* From Slurm 25.11 each run has an entry. */
		{ RUN_2, { { 17, RUN_1, 100, 0 } },
		  { { 17, RUN_1, 100, 0 }, { 17, RUN_2, 200, 300 } }, JOB_OVER },
		{ RUN_2, { { 17, RUN_1, 100, 0 } },
		  { { 17, RUN_1, 100, 300 }, { 17, RUN_2, 200, 0 } }, JOB_RUNS },
		/* But the step does not say which run it is of. */
		{ 0, { { 17, RUN_1, 100, 0 } },
		  { { 17, RUN_1, 100, 300 }, { 17, RUN_2, 200, 0 } },
		  JOB_IN_DOUBT },
	};
	/* clang-format on */
	scoped_free struct job_list *list =
		malloc(sizeof(*list) + sizeof(rows[0].first));

	assert_non_null(list);
	list->count = COUNT_OF(rows[0].first);
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct job_end end = { .job_id = 17, .sluid = rows[i].sluid };

		memcpy(list->entries, rows[i].first, sizeof(rows[i].first));
		job_list_sort(list);
		job_end_take_list(&end, list);
		memcpy(list->entries, rows[i].second, sizeof(rows[i].second));
		job_list_sort(list);
		job_end_take_list(&end, list);
		assert_int_equal(end.status, rows[i].status);
	}
}

TEST(the_controller_ends_a_step_only_if_its_own_run_is_over)
{
	static const struct {
		uint32_t run;
		struct job_view job;
		enum job_status status;
	} rows[] = {
		{ 2, { .over = true, .run = 2 }, JOB_OVER },
		{ 1, { .run = 2 }, JOB_OVER },
		{ 2, { .run = 2 }, JOB_RUNS },
		{ 0, { .run = 2 }, JOB_IN_DOUBT },
		{ 1, { .run = 1 }, JOB_IN_DOUBT },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct job_end end = { .run = rows[i].run,
				       .status = JOB_IN_DOUBT };

		job_end_take_answer(&end, &rows[i].job);
		assert_int_equal(end.status, rows[i].status);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_list_is_read_in_each_layout),
		SCRATCH_TEST(a_list_that_is_cut_short_anywhere_is_refused),
		SCRATCH_TEST(the_layout_of_a_newer_slurm_is_not_guessed_at),
		cmocka_unit_test(
			a_revocation_ends_only_the_steps_that_were_known_before_it),
		cmocka_unit_test(
			the_controller_ends_a_step_only_if_its_own_run_is_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
