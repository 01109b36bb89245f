/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Naming the mount behind a stuck thread, from a fake /proc and /sys. */
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/evidence/words.h"
#include "support/calls.h"
#include "support/scratch.h"
#include "support/unit.h"

#define FRAME(name) "[<0>] " name "+0x1/0x2\n"
#define PAGE_WAIT FRAME("folio_wait_bit_common")
#define NFS_STACK PAGE_WAIT "[<0>] nfs_wb_all+0x1/0x2 [nfs]\n"
#define FUSE_STACK "[<0>] request_wait_answer+0x1/0x2 [fuse]\n"

#define NETWORK "; looks like a network or parallel file system"
#define FUSE "; looks like a FUSE file system"

#define DISK "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
#define HOME "21 20 0:41 / /home rw - nfs4 homes:/h rw,addr=10.0.0.1\n"
#define DATA "22 20 0:42 / /data rw - nfs4 files:/d rw,addr=10.0.0.2\n"
#define MORE_DATA "23 20 0:43 / /more rw - nfs4 files:/m rw,addr=10.0.0.2\n"
#define LUSTRE "24 20 9:44 / /lus rw - lustre mgs@o2ib:/fs rw\n"
#define BIND "25 20 0:45 / /w/a rw - fuse.secret /secret rw,user_id=1000\n"
#define OTHER_BIND "26 20 0:46 / /w/b rw - fuse x rw,user_id=1000\n"

static struct evidence evidence;
static const struct hung_mount *const found =
	&evidence.groups[0].finding.waiting_on;

static void stick(const char *stack, const char *mounts)
{
	proc_set_root("proc");
	put("proc/100/status", "Name:\tdd\nState:\tD\nTgid:\t100\nPPid:\t99\n");
	put("proc/100/stack", stack);
	if (mounts)
		put("proc/100/mountinfo", mounts);
}

static void call_on(long number, const char *path, int mount_id)
{
	put_live("proc/100", "syscall", "%ld 0x3 0x0 0x0 0x0\n", number);
	put_live("proc/100/fdinfo", "3", "mnt_id:\t%d\n", mount_id);
	mkdir("proc/100/fd", 0700);
	unlink("proc/100/fd/3");
	assert_int_equal(symlink(path, "proc/100/fd/3"), 0);
}

/* Have requests wait for 10.0.0.HOST. */
static void queue_for(int host, const char *state)
{
	struct text dir = { 0 };

	text_add(&dir, "sys/kernel/sunrpc/xprt-switches/switch-%d", host);
	put_live(dir.str, "xprt_switch_info", "num_xprts=1\nqueue_len=2\n");
	text_add(&dir, "/xprt-%d-tcp", host);
	put_live(dir.str, "dstaddr", "10.0.0.%d\n", host);
	put_live(dir.str, "xprt_state", "state= %s BOUND\n", state);
}

static void idle_for(int homes_s, int files_s)
{
	put_live("proc/100", "mountstats",
		 "device homes:/h mounted on /home with fstype nfs4\n"
		 "\txprt:\ttcp 700 1 2 3 %d 50 48 0\n"
		 "device files:/d mounted on /data with fstype nfs4\n"
		 "\txprt:\trdma 0 1 2 3 %d 50 48 0\n",
		 homes_s, files_s);
}

static void hold_fuse(pid_t pid, uid_t uid, const char *argument,
		      const char *info)
{
	struct text dir = { 0 };

	text_add(&dir, "proc/%d", pid);
	put_live(dir.str, "status",
		 "Name:\tbindfs\nState:\tT\nTgid:\t%d\nUid:\t%u\n", pid, uid);
	put_live(dir.str, "cmdline", "bindfs%c%s%c", 0, argument, 0);
	put_live(dir.str, "fdinfo/4", "%s", info);
	text_add(&dir, "/fd");
	assert_int_equal(mkdir(dir.str, 0700), 0);
	text_add(&dir, "/4");
	assert_int_equal(symlink("/dev/fuse", dir.str), 0);
}

static void expect(const char *expected)
{
	struct pidlist tids = { .pids = &(pid_t){ 100 }, .count = 1 };
	struct text verdict = { 0 };

	assert_int_equal(evidence_collect(NULL, &tids, PATIENCE_MS, &evidence),
			 0);
	AWAIT(calls_threads() == 0);
	evidence_add_reason(&verdict, &evidence, false);
	assert_string_equal(strchrnul(verdict.str, ';'), expected);
}

TEST(the_only_server_with_requests_waiting_is_the_one)
{
	stick(NFS_STACK, DISK HOME DATA);
	expect(NETWORK);
	queue_for(2, "CONNECTED");
	idle_for(60, 5);
	expect(NETWORK "; waiting on nfs4 from files");
	assert_string_equal(found->mount, "/data");
	assert_int_equal(evidence.silent.count, 1);
}

TEST(a_busy_server_is_not_blamed_and_leaves_room_for_doubt)
{
	stick(NFS_STACK, DISK HOME DATA);
	queue_for(1, "CONNECTED");
	idle_for(0, 5);
	expect(NETWORK);
	queue_for(2, "CONNECTED");
	expect(NETWORK "; no answer on nfs4 from files");
	idle_for(5, 5);
	call_on(SYS_write, "/home/f", 21);
	expect(NETWORK "; waiting on nfs4 from homes");
	assert_int_equal(evidence.silent.count, 2);
}

TEST(two_mounts_of_a_server_name_the_server_alone)
{
	stick(NFS_STACK, DISK HOME DATA MORE_DATA);
	queue_for(2, "CONNECTING");
	expect(NETWORK "; waiting on nfs4 from files");
	assert_string_equal(found->mount, "");
	assert_int_equal(evidence.silent.count, 2);
}

TEST(a_call_on_another_file_does_not_mislead)
{
	stick(NFS_STACK, DISK HOME DATA);
	queue_for(2, "CONNECTING");
	call_on(SYS_copy_file_range, "/home/f", 21);
	expect(NETWORK "; waiting on nfs4 from files");
	stick(NFS_STACK FRAME("handle_mm_fault"), NULL);
	call_on(SYS_write, "/home/f", 21);
	expect(NETWORK "; waiting on nfs4 from files");
}

TEST(a_thread_without_a_namespace_is_seen_through_its_parent)
{
	stick("[<0>] osc_io_end+0x1/0x2 [osc]\n" FRAME("do_exit"), NULL);
	put("proc/self/mountinfo", DISK);
	put("proc/99/mountinfo", DISK HOME LUSTRE);
	expect(NETWORK "; waiting on lustre from mgs@o2ib");
}

TEST(a_bare_wait_takes_its_cause_from_the_calls_descriptor)
{
	stick(PAGE_WAIT, DISK HOME);
	expect("");
	call_on(SYS_read, "/f", 20);
	expect("; looks like block I/O; waiting on ext4");
	call_on(SYS_read, "/home/f", 21);
	expect(NETWORK "; waiting on nfs4 from homes");
}

TEST(a_fault_is_put_down_to_a_silent_mount_only_if_that_is_mapped)
{
	stick(PAGE_WAIT FRAME("filemap_fault"), DISK DATA);
	queue_for(2, "CONNECTING");
	put("proc/100/maps", "1000-2000 r--p 00000000 08:01 7 /bin/dd\n");
	expect("; no answer on nfs4 from files");
	put("proc/100/maps", "1000-2000 r--p 00000000 00:2a 7 /data/f\n");
	expect(NETWORK "; no answer on nfs4 from files");
}

TEST(sync_is_put_down_to_a_silent_server_without_certainty)
{
	stick(FRAME("wb_wait_for_completion") FRAME("iterate_supers"),
	      DISK DATA MORE_DATA);
	expect("");
	queue_for(2, "CONNECTING");
	expect(NETWORK "; no answer on nfs4 from files");
}

TEST(a_fuse_daemon_is_named_only_if_one_process_fits_best)
{
	stick(FUSE_STACK, DISK BIND OTHER_BIND);
	put("sys/fs/fuse/connections/45/waiting", "1\n");
	put("sys/fs/fuse/connections/46/waiting", "0\n");
	hold_fuse(200, 0, "/other", "");
	hold_fuse(201, 1001, "/w/a", "");
	expect(FUSE "; waiting on fuse");
	assert_string_equal(found->mount, "/w/a");
	hold_fuse(202, 1000, "b", "");
	expect(FUSE "; waiting on fuse from bindfs (pid 202)");
	hold_fuse(203, 1000, "a", "");
	expect(FUSE "; waiting on fuse");
	hold_fuse(204, 1000, "/w/a", "");
	expect(FUSE "; waiting on fuse from bindfs (pid 204)");
	hold_fuse(205, 1000, "/w/a", "fuse_connection:\t46\n");
	hold_fuse(206, 0, "", "fuse_connection:\t45\n");
	expect(FUSE "; waiting on fuse from bindfs (pid 206)");
}

TEST(a_fuse_connection_out_of_view_leaves_room_for_doubt)
{
	stick(FUSE_STACK, DISK BIND);
	expect(FUSE);
	put("sys/fs/fuse/connections/45/waiting", "1\n");
	put("sys/fs/fuse/connections/77/waiting", "1\n");
	expect(FUSE "; no answer on fuse");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(the_only_server_with_requests_waiting_is_the_one),
		SCRATCH_TEST(
			a_busy_server_is_not_blamed_and_leaves_room_for_doubt),
		SCRATCH_TEST(two_mounts_of_a_server_name_the_server_alone),
		SCRATCH_TEST(a_call_on_another_file_does_not_mislead),
		SCRATCH_TEST(
			a_thread_without_a_namespace_is_seen_through_its_parent),
		SCRATCH_TEST(
			a_bare_wait_takes_its_cause_from_the_calls_descriptor),
		SCRATCH_TEST(
			a_fault_is_put_down_to_a_silent_mount_only_if_that_is_mapped),
		SCRATCH_TEST(
			sync_is_put_down_to_a_silent_server_without_certainty),
		SCRATCH_TEST(
			a_fuse_daemon_is_named_only_if_one_process_fits_best),
		SCRATCH_TEST(
			a_fuse_connection_out_of_view_leaves_room_for_doubt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
