/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence on stuck threads, from a fake /proc. */
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/proc/evidence.h"
#include "support/calls.h"
#include "support/scratch.h"
#include "support/unit.h"

#define FUSE_STACK "[<0>] request_wait_answer+0x1/0x2 [fuse]\n"

static struct evidence evidence;

static void add_thread(struct pidlist *tids, pid_t tgid, char state,
		       const char *wchan, const char *stack)
{
	pid_t tid = 100 + (pid_t)tids->count;
	struct text dir = { 0 };
	struct text path = { 0 };

	proc_set_root(".");
	text_add(&dir, "%d", tid);
	put_live(dir.str, "status",
		 "Name:\tdd\033\nState:\t%c\nTgid:\t%d\nUid:\t1000\n", state,
		 tgid ? tgid : tid);
	text_add(&path, "%d/wchan", tid);
	put(path.str, wchan);
	if (stack)
		put_live(dir.str, "stack", "%s", stack);
	assert_int_equal(pidlist_add(tids, tid), 0);
}

static void collect(const struct pidlist *tids)
{
	assert_int_equal(evidence_collect(tids, PATIENCE_MS, &evidence), 0);
	AWAIT(calls_threads() == 0);
}

TEST(five_thousand_alike_threads_make_one_group)
{
	scoped_pidlist struct pidlist tids = { 0 };

	for (int i = 0; i < 5000; i++)
		add_thread(&tids, 100 + i / 2 * 2, 'D', "fuse_flush",
			   FUSE_STACK);
	collect(&tids);
	assert_int_equal(evidence.processes, 2500);
	assert_int_equal(evidence.group_count, 1);
	assert_int_equal(evidence.groups[0].threads, 5000);
	assert_int_equal(evidence.groups[0].cause, CAUSE_FUSE);
}

TEST(the_most_telling_thread_comes_first_and_the_dead_are_left_out)
{
	scoped_pidlist struct pidlist tids = { 0 };

	add_thread(&tids, 100, 'Z', "0", "");
	add_thread(&tids, 100, 'D', "do_exit", "");
	add_thread(&tids, 100, 'D', "0", FUSE_STACK);
	pidlist_add(&tids, 99);
	collect(&tids);
	assert_int_equal(evidence.processes, 1);
	assert_int_equal(evidence.threads, 2);
	assert_int_equal(evidence.groups[0].tid, 102);
}

TEST(threads_beyond_the_last_group_are_still_counted)
{
	scoped_pidlist struct pidlist tids = { 0 };

	for (int i = 0; i < 50; i++) {
		struct text stack = { 0 };

		text_add(&stack, "[<0>] wait_%d+0x1/0x2\n", i);
		add_thread(&tids, 0, 'D', "0", stack.str);
	}
	collect(&tids);
	assert_int_equal(evidence.group_count, EVIDENCE_GROUPS);
	assert_int_equal(evidence.ungrouped, 50 - EVIDENCE_GROUPS);
}

TEST(only_the_details_name_the_file_and_its_mount)
{
	scoped_pidlist struct pidlist tids = { 0 };
	struct text summary = { 0 };
	struct text details = { 0 };

	add_thread(&tids, 0, 'D', "fuse_flush", FUSE_STACK);
	put_live("100", "syscall", "%d 0x3 0x7f00 0x10\n", SYS_write);
	put("100/fdinfo/3", "pos:\t0\nmnt_id:\t31\n");
	put("100/mountinfo", "31 1 0:9 / /mnt rw - fuse.sshfs host rw\n");
	assert_int_equal(mkdir("100/fd", 0700), 0);
	assert_int_equal(symlink("/mnt/a\"\nb", "100/fd/3"), 0);
	collect(&tids);
	evidence_add_summary(&summary, &evidence.groups[0]);
	evidence_add_details(&details, &evidence.groups[0]);
	assert_string_equal(
		summary.str,
		"pid 100 (dd\\x1b), state D in request_wait_answer");
	assert_string_equal(details.str + summary.length,
			    ", uid 1000, system call write on "
			    "\"/mnt/a\\x22\\x0ab\", mount \"/mnt\" (fuse.sshfs)"
			    "; looks like a FUSE file system");
}

TEST(a_read_that_blocks_holds_up_no_caller_and_few_threads)
{
	scoped_pidlist struct pidlist tids = { 0 };

	add_thread(&tids, 0, 'D', "fuse_flush", FUSE_STACK);
	calls_hold("stack");
	for (int i = 0; i < 20 || !calls_are_held(); i++) {
		assert_int_equal(evidence_collect(&tids, 10, &evidence), 0);
		assert_string_equal(evidence.groups[0].point.stack, "");
		assert_int_equal(evidence.groups[0].cause, CAUSE_FUSE);
	}
	AWAIT(calls_threads() <= 4);
	calls_hold(NULL);
	AWAIT(calls_threads() == 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(five_thousand_alike_threads_make_one_group),
		SCRATCH_TEST(
			the_most_telling_thread_comes_first_and_the_dead_are_left_out),
		SCRATCH_TEST(threads_beyond_the_last_group_are_still_counted),
		SCRATCH_TEST(only_the_details_name_the_file_and_its_mount),
		SCRATCH_TEST(
			a_read_that_blocks_holds_up_no_caller_and_few_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
