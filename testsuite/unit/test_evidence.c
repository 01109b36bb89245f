/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Evidence on stuck threads, from a fake /proc. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/evidence/record.h"
#include "common/evidence/words.h"
#include "common/util/child.h"
#include "common/util/thresholds.h"
#include "support/calls.h"
#include "support/scratch.h"
#include "support/unit.h"
#include <signal.h>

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
	assert_int_equal(evidence_collect(NULL, tids, PATIENCE_MS, &evidence),
			 0);
	AWAIT(calls_threads() == 0);
}

static void keep_first(const char *line, void *text)
{
	if (!((struct text *)text)->length)
		text_add(text, "%s", line);
}

static void describe(struct text *summary, struct text *details)
{
	scoped_json struct json_object *object = json_object_new_object();

	evidence_to_json(&evidence, object);
	evidence_add_reason(summary, &evidence, false);
	evidence_describe(object, keep_first, details);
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
	assert_int_equal(evidence.threads, 50);
}

TEST(only_the_details_name_the_file_and_its_mount)
{
	scoped_pidlist struct pidlist tids = { 0 };
	struct text summary = { 0 };
	struct text details = { 0 };

	add_thread(&tids, 0, 'D', "fuse_flush", FUSE_STACK);
	put_live("100", "syscall", "%d 0x3 0x7f00 0x10 0x0\n", SYS_write);
	put("100/fdinfo/3", "pos:\t0\nmnt_id:\t31\n");
	put("100/mountinfo", "31 1 0:9 / /mnt rw - fuse.sshfs host rw\n");
	assert_int_equal(mkdir("100/fd", 0700), 0);
	assert_int_equal(symlink("/mnt/a\"\nb", "100/fd/3"), 0);
	collect(&tids);
	describe(&summary, &details);
	assert_string_equal(
		summary.str,
		"pid 100 (dd\\x1b), state D in request_wait_answer; looks like "
		"a FUSE file system; waiting on fuse");
	assert_string_equal(
		strstr(details.str, ", uid"),
		", uid 1000, system call write on "
		"\"/mnt/a\\x22\\x0ab\", waiting on mount \"/mnt\" (fuse.sshfs)"
		"; looks like a FUSE file system");
}

/* Thread 100 waits in fstatat(3, ""). The string's page may be out of RAM. */
static void read_empty_path(bool is_in_ram, unsigned int flags)
{
	const uint64_t page = is_in_ram ? UINT64_C(1) << 63 : 0;
	scoped_pidlist struct pidlist tids = { 0 };

	add_thread(&tids, 0, 'D', "fuse_getattr", FUSE_STACK);
	put_live("100", "syscall", "%d 0x3 0x2 0x10 0x%x\n", SYS_newfstatat,
		 flags);
	put_bytes("100/pagemap", &page, sizeof(page));
	put_bytes("100/mem", "ab\0", 3);
	collect(&tids);
}

TEST(an_empty_path_names_its_descriptor_only_if_that_is_certain)
{
	put("100/fdinfo/3", "pos:\t0\nmnt_id:\t31\n");
	put("100/mountinfo", "31 1 0:9 / /mnt rw - fuse.sshfs host rw\n");
	assert_int_equal(mkdir("100/fd", 0700), 0);
	assert_int_equal(symlink("/mnt/a", "100/fd/3"), 0);
	read_empty_path(true, AT_EMPTY_PATH);
	assert_string_equal(evidence.groups[0].point.file, "/mnt/a");
	assert_string_equal(evidence.groups[0].point.mount, "/mnt");
	assert_true(evidence.groups[0].point.mount_is_sure);
	read_empty_path(false, AT_EMPTY_PATH);
	assert_string_equal(evidence.groups[0].point.file, "");
	/* Without the flag, the string has changed since the call began. */
	read_empty_path(true, 0);
	assert_string_equal(evidence.groups[0].point.file, "");
}

TEST(a_read_that_blocks_holds_up_no_caller)
{
	scoped_pidlist struct pidlist tids = { 0 };

	add_thread(&tids, 0, 'D', "fuse_flush", FUSE_STACK);
	calls_hold("stack");
	for (int i = 0; i < 20; i++) {
		assert_int_equal(evidence_collect(NULL, &tids, 10, &evidence),
				 0);
		assert_string_equal(evidence.groups[0].point.stack, "");
		assert_int_equal(evidence.groups[0].cause, CAUSE_FUSE);
	}
	calls_hold(NULL);
	while (wait(NULL) > 0)
		continue;
}

static void expect_wchan(const char *stack, const char *read,
			 const char *expected)
{
	struct waitpoint point = { 0 };
	char wchan[64];

	text_copy(point.stack, sizeof(point.stack), stack);
	text_copy(wchan, sizeof(wchan), read);
	waitpoint_correct_wchan(&point, wchan, sizeof(wchan));
	assert_string_equal(wchan, expected);
}

static int leave_a_process(void *unused)
{
	(void)unused;
	if (fork())
		return 0;
	for (int i = 0; i < PATIENCE_MS && access("go", F_OK) < 0; i++)
		clock_sleep_ms(1);
	_exit(0);
}

TEST(children_that_leave_a_stuck_process_are_counted)
{
	char unused = 0;

	for (size_t i = 0; i < STUCK_CHILDREN_MAX; i++) {
		assert_false(child_has_many_stuck(leave_a_process));
		assert_int_equal(
			child_run(leave_a_process, &unused, 0, PATIENCE_MS), 0);
		AWAIT(wait(NULL) > 0);
	}
	assert_true(child_has_many_stuck(leave_a_process));
	put("go", "");
	AWAIT(!child_has_many_stuck(leave_a_process));
}

TEST(an_empty_or_stale_wait_channel_gives_way_to_the_stack)
{
	const char *stack = "__switch_to fuse_flush [fuse] filp_close";

	expect_wchan(stack, "", "fuse_flush");
	expect_wchan(stack, "do_wait", "fuse_flush");
	expect_wchan(stack, "fuse_", "fuse_flush");
	expect_wchan(stack, "filp_close", "filp_close");
	expect_wchan("", "do_wait", "do_wait");
}

TEST(a_system_call_that_means_nothing_is_left_out)
{
	scoped_pidlist struct pidlist tids = { 0 };
	struct text details = { 0 };

	add_thread(&tids, 0, 'D', "0", "[<0>] do_exit+0x1/0x2\n");
	put_live("100", "syscall", "%d 0x3 0x7f00 0x10 0x0\n", SYS_read);
	add_thread(&tids, 0, 'D', "0", "[<0>] odd_wait+0x1/0x2\n");
	put("101/syscall", "9999 0x3 0x7f00 0x10 0x0\n");
	collect(&tids);
	describe(&(struct text){ 0 }, &details);
	assert_contains(details.str, "uid 1000, exiting; looks like");
	assert_string_equal(evidence.groups[1].point.syscall, "");
}

TEST(a_thread_that_holds_a_lock_comes_before_those_that_want_it)
{
	scoped_pidlist struct pidlist tids = { 0 };
	struct text verdict = { 0 };

	add_thread(&tids, 100, 'D', "0", "[<0>] vm_mmap_pgoff+0x1/0x2\n");
	add_thread(&tids, 100, 'D', "0", "[<0>] odd_mmap+0x1/0x2 [odd]\n");
	collect(&tids);
	evidence_add_reason(&verdict, &evidence, false);
	assert_string_equal(strchr(verdict.str, ';'), "; in module odd");
	assert_int_equal(evidence.groups[1].cause, CAUSE_MMAP_LOCK);
}

TEST(an_exit_is_the_freeing_of_memory_only_once_that_has_fallen)
{
	scoped_pidlist struct pidlist tids = { 0 };

	add_thread(&tids, 0, 'D', "do_exit", "");
	add_thread(&tids, 0, 'R', "0", "");
	collect(&tids);
	assert_int_equal(evidence.groups[0].cause, CAUSE_UNKNOWN);
	evidence_note_falling_memory(&evidence);
	assert_int_equal(evidence.groups[0].cause, CAUSE_FREEING);
	assert_int_equal(evidence.groups[1].cause, CAUSE_UNKNOWN);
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
			an_empty_path_names_its_descriptor_only_if_that_is_certain),
		SCRATCH_TEST(a_read_that_blocks_holds_up_no_caller),
		SCRATCH_TEST(children_that_leave_a_stuck_process_are_counted),
		SCRATCH_TEST(
			an_empty_or_stale_wait_channel_gives_way_to_the_stack),
		SCRATCH_TEST(a_system_call_that_means_nothing_is_left_out),
		SCRATCH_TEST(
			a_thread_that_holds_a_lock_comes_before_those_that_want_it),
		SCRATCH_TEST(
			an_exit_is_the_freeing_of_memory_only_once_that_has_fallen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
