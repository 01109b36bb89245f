/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Walking the trees of cgroups that a job can make. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/cgroup/remove.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "support/calls.h"
#include "support/scratch.h"
#include "support/unit.h"

/* Less than 1,000 frames that each held a name would need. */
#define STACK_BYTES ((size_t)128 * 1024)

struct pruning {
	int top_fd;
	int rc;
};

static void *prune(void *data)
{
	struct pruning *pruning = data;

	pruning->rc = tree_prune(pruning->top_fd);
	return NULL;
}

/* Long names take a deep tree far beyond PATH_MAX. */
static void grow(int top_fd, int count, bool deep)
{
	scoped_close int here = dir_open(top_fd, ".");

	for (int i = 0; i < count; i++) {
		char name[NAME_MAX + 1];
		int next;

		snprintf(name, sizeof(name), "%0200d", i);
		assert_int_equal(mkdirat(here, name, 0700), 0);
		next = dir_open(here, deep ? name : ".");
		close(here);
		here = next;
	}
}

static uint64_t calls_to_remove(int count, bool deep)
{
	scoped_close int top_fd = -EBADF;
	struct pruning pruning;
	pthread_attr_t attributes;
	pthread_t thread;
	uint64_t before;

	assert_int_equal(mkdir("top", 0700), 0);
	top_fd = dir_open(AT_FDCWD, "top");
	grow(top_fd, count, deep);
	pruning = (struct pruning){ .top_fd = top_fd };
	before = calls_made();
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	assert_int_equal(pthread_create(&thread, &attributes, prune, &pruning),
			 0);
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
	assert_int_equal(pruning.rc, 0);
	assert_int_equal(rmdir("top"), 0);
	return calls_made() - before;
}

TEST(a_tree_1000_deep_is_removed_in_a_small_stack_and_linear_work)
{
	assert_in_range(calls_to_remove(1000, true), 1000,
			11 * calls_to_remove(100, true));
}

TEST(a_tree_10000_wide_is_removed_in_a_small_stack_and_linear_work)
{
	assert_in_range(calls_to_remove(10000, false), 10000,
			101 * calls_to_remove(100, false));
}

static int note_descriptors(int dir_fd, void *data)
{
	size_t *most = data;
	size_t now = count_descriptors();

	(void)dir_fd;
	*most = MAX(*most, now);
	return 0;
}

TEST(depth_costs_no_descriptors)
{
	scoped_close int top_fd = dir_open(AT_FDCWD, ".");
	size_t most = 0;

	grow(top_fd, 15, true);
	tree_walk(top_fd, &(struct tree_visitor){ .enter = note_descriptors,
						  .data = &most });
	assert_int_equal(most, count_descriptors() + 1);
}

TEST(only_the_top_level_name_is_skipped_and_no_link_is_followed)
{
	scoped_pidlist struct pidlist list = { 0 };
	scoped_close int top_fd = -EBADF;

	put("top/slurm/procs", "10\n");
	put("top/user/slurm/procs", "11\n12\n");
	put("outside/procs", "13\n");
	assert_int_equal(symlink("../outside", "top/link"), 0);
	top_fd = dir_open(AT_FDCWD, "top");
	assert_int_equal(tree_list(top_fd, "procs", "slurm", &list), 0);
	assert_int_equal(list.count, 2);
	assert_true(pidlist_has(&list, 11) && pidlist_has(&list, 12));
}

TEST(a_cgroup_that_cannot_be_removed_does_not_save_the_others)
{
	scoped_close int top_fd = dir_open(AT_FDCWD, ".");

	assert_int_equal(mkdir("a", 0700), 0);
	put("b/busy", "");
	assert_int_equal(mkdir("c", 0700), 0);
	assert_true(tree_prune(top_fd) < 0);
	assert_true(access("a", F_OK) < 0 && access("c", F_OK) < 0);
}

static int remove_under_us(int dir_fd, void *data)
{
	int *entered = data;

	(void)dir_fd;
	if (++*entered == 3)
		remove_all("top/a");
	return 0;
}

#define V1_JOB "/slurm/uid_1000/job_17"

TEST(a_job_can_be_found_on_v1_until_it_has_left_every_tree)
{
	put("cgroup/memory" V1_JOB "/busy", "");
	put("cgroup/freezer" V1_JOB "/busy", "");
	assert_int_equal(unlink("cgroup/freezer" V1_JOB "/busy"), 0);
	assert_int_equal(job_clean_up(HIERARCHY_V1, "cgroup", V1_JOB),
			 -ENOTEMPTY);
	assert_int_equal(access("cgroup/freezer" V1_JOB, F_OK), 0);
	assert_int_equal(unlink("cgroup/memory" V1_JOB "/busy"), 0);
	assert_int_equal(job_clean_up(HIERARCHY_V1, "cgroup", V1_JOB), 0);
	assert_int_equal(access("cgroup/memory" V1_JOB, F_OK), -1);
	assert_int_equal(access("cgroup/freezer" V1_JOB, F_OK), -1);
}

TEST(cgroups_that_vanish_during_a_walk_are_no_error)
{
	scoped_close int top_fd = -EBADF;
	int entered = 0;

	put("top/a/b/file", "");
	put("top/a/c/file", "");
	top_fd = dir_open(AT_FDCWD, "top");
	assert_int_equal(
		tree_walk(top_fd,
			  &(struct tree_visitor){ .enter = remove_under_us,
						  .data = &entered }),
		0);
	assert_int_equal(entered, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(
			a_tree_1000_deep_is_removed_in_a_small_stack_and_linear_work),
		SCRATCH_TEST(
			a_tree_10000_wide_is_removed_in_a_small_stack_and_linear_work),
		SCRATCH_TEST(depth_costs_no_descriptors),
		SCRATCH_TEST(
			only_the_top_level_name_is_skipped_and_no_link_is_followed),
		SCRATCH_TEST(
			a_cgroup_that_cannot_be_removed_does_not_save_the_others),
		SCRATCH_TEST(
			a_job_can_be_found_on_v1_until_it_has_left_every_tree),
		SCRATCH_TEST(cgroups_that_vanish_during_a_walk_are_no_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
