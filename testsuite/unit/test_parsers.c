/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel prints, with the names that a user can put into it. */
#include <signal.h>

#include "common/evidence/waitpoint.h"
#include "common/proc/mountinfo.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "plugins/task/cgroup2x/sigkill/trace.h"
#include "support/unit.h"
#include "common/evidence/cause.h"

TEST(a_name_cannot_forge_a_line_of_status)
{
	struct proc_status status;

	assert_int_equal(
		proc_status_parse(
			"Name:\t\\nTgid:\t1\\\\\033\nUmask:\t0022\n"
			"State:\tD (disk sleep)\nTgid:\t42\n"
			"PPid:\t7\nUid:\t1000\t0\t0\t0\nThreads:\t3\n"
			"SigPnd:\t0000000000000100\n"
			"ShdPnd:\t0000000000004000\nNStgid:\t42\t9\t3\n"
			"voluntary_ctxt_switches:\t5\n"
			"nonvoluntary_ctxt_switches:\t6\n",
			&status),
		0);
	assert_string_equal(status.name, "\\x0aTgid:\\x091\\x5c\\x1b");
	assert_int_equal(status.tgid, 42);
	assert_int_equal(status.own_pid, 3);
	assert_int_equal(status.parent, 7);
	assert_int_equal(status.uid, 1000);
	assert_int_equal(status.state, 'D');
	assert_int_equal(status.switches, 11);
	assert_int_equal(status.pending,
			 SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGTERM));
	assert_false(status.has_memory);
	assert_int_equal(proc_status_parse("Name:\ta\n", &status), -EBADMSG);
	assert_true(proc_vanished(proc_status_parse(
		"Name:\ta\nState:\tX (dead)\nTgid:\t0\n", &status)));
}

TEST(a_zombie_with_threads_is_alive)
{
	struct proc_status status = { .state = 'Z', .threads = 2 };

	assert_false(proc_is_dying(&status));
	status.threads = 1;
	assert_true(proc_is_dying(&status));
}

TEST(a_name_cannot_shift_the_fields_of_stat)
{
	struct proc_stat stat;

	assert_int_equal(
		proc_stat_parse("42 () R 1 2\n) 3) S 1 42 42 0 -1 64 9 "
				"9 9 9 200 9 100 9 20 0 1 0 777 9\n",
				&stat),
		0);
	assert_int_equal(stat.start_ticks, 777);
	assert_true(stat.is_bare_fork && !stat.has_terminal);
	assert_int_equal(stat.user_us, 300000000 / sysconf(_SC_CLK_TCK));
	assert_int_equal(proc_stat_parse("42 (a) S 1", &stat), -EBADMSG);
}

TEST(a_cgroup_is_found_by_its_whole_controller_name)
{
	static const char content[] =
		"5:cpuset:/a:freezer:/x\n4:cpu,cpuacct:/b\n"
		"3:freezer:/c\n0::/d e\n";
	char path[32];

	assert_int_equal(proc_cgroup_parse(content, "cpu", path, 32), 0);
	assert_string_equal(path, "/b");
	assert_int_equal(proc_cgroup_parse(content, "freezer", path, 32), 0);
	assert_string_equal(path, "/c");
	assert_int_equal(proc_cgroup_parse(content, "", path, 32), 0);
	assert_string_equal(path, "/d e");
	assert_int_equal(proc_cgroup_parse(content, "pids", path, 32),
			 -ENODATA);
}

TEST(a_counter_is_found_by_its_whole_key)
{
	assert_int_equal(
		keyed_number("oom_kill 3\nunder_oom 1\noom 2\n", "oom"), 2);
	assert_null(keyed_text("oom_kill_disable 1\n", "oom_kill"));
}

#define SUMMARY(limit, cgroup, name)                                          \
	"6,1,1000,-;oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),"    \
	"cpuset=task_0,mems_allowed=0,oom_memcg=" limit ",task_memcg=" cgroup \
	",task=" name ",pid=42,uid=1000\n"
#define KILLED(name)                                                          \
	"3,2,5000000,-;Memory cgroup out of memory: Killed process 42 (" name \
	") total-vm:9kB, anon-rss:8kB, UID:1000 oom_score_adj:0\n"

static struct kmsg_kill read_kill(const char *summary, const char *killed)
{
	struct kmsg_parser parser = { 0 };
	struct kmsg_kill kill = { 0 };

	assert_false(kmsg_parse(&parser, summary, &kill));
	assert_true(kmsg_parse(&parser, killed, &kill));
	assert_int_equal(kill.pid, 42);
	return kill;
}

TEST(two_log_records_make_one_kill)
{
	struct kmsg_kill kill =
		read_kill(SUMMARY("/job", "/job/step", "hog"), KILLED("hog"));

	assert_string_equal(kill.name, "hog");
	assert_string_equal(kill.limit, "/job");
	assert_string_equal(kill.cgroup, "/job/step");
	assert_int_equal(kill.origin, ORIGIN_CGROUP);
	assert_int_equal(kill.time_ms, 5000);
	kill = read_kill("", "3,2,1,-;Out of memory: Killed process 42 (a) "
			     "total-vm:9kB\n");
	assert_int_equal(kill.origin, ORIGIN_NODE);
	assert_string_equal(kill.cgroup, "");
}

TEST(a_name_cannot_change_whose_kill_the_log_tells_of)
{
	struct kmsg_kill kill =
		read_kill(SUMMARY("/job", "/job/step", ",pid=1"),
			  KILLED(") total-vm:\\x1b"));

	assert_string_equal(kill.cgroup, "/job/step");
	assert_string_equal(kill.name, ") total-vm:\\x1b");
}

TEST(a_cgroups_name_cannot_pin_a_kill_on_another_job)
{
#define FORGED "/mine/x,task_memcg=/theirs"
	struct kmsg_kill kill =
		read_kill(SUMMARY(FORGED, FORGED, "a"), KILLED("a"));

	assert_string_equal(kill.cgroup, "");
}

TEST(a_log_record_that_a_program_wrote_is_no_kill)
{
	struct kmsg_parser parser = { 0 };
	struct kmsg_kill kill;

	assert_false(kmsg_parse(&parser, "1" KILLED("a"), &kill));
}

#define SIGKILL_LINE(sender, code, victim)                               \
	sender "-77      [001] d..1. 45.678000: signal_generate: sig=9 " \
	       "errno=0 code=" code " comm=" victim " pid=42 grp=1 res=0\n"
#define PROBE_LINE                                                          \
	"           pkill-77      [001] ..... 45.677000: cgroup2x_sender: " \
	"(do_send_sig_info+0x0/0xb0) sig=9 uid=1001\n"

static int find_kill(const char *trace, pid_t victim, int64_t since_ms,
		     struct trace_kill *kill)
{
	struct text copy = { 0 };

	text_add(&copy, "# tracer: nop\n%s", trace);
	return trace_parse(copy.str, victim, since_ms, kill);
}

TEST(a_trace_names_the_sender_of_a_recent_kill)
{
	static const char trace[] =
		PROBE_LINE SIGKILL_LINE("           pkill", "0", "a");
	struct trace_kill kill;

	assert_int_equal(find_kill(trace, 42, 45000, &kill), 0);
	assert_string_equal(kill.name, "pkill");
	assert_int_equal(kill.pid, 77);
	assert_true(kill.has_uid && !kill.from_kernel && !kill.oom);
	assert_int_equal(kill.uid, 1001);
	assert_int_equal(find_kill(trace, 42, 46000, &kill), -ENOENT);
}

TEST(a_newline_in_a_name_hides_no_kill_from_the_trace)
{
	static const char *const traces[] = {
		SIGKILL_LINE("             a\nb", "0", "c"),
		SIGKILL_LINE("             a\nb", "0", "\n"),
		SIGKILL_LINE("             a\nb", "0", "012345678\n comm"),
	};
	struct trace_kill kill;

	for (size_t i = 0; i < COUNT_OF(traces); i++) {
		assert_int_equal(find_kill(traces[i], 42, 0, &kill), 0);
		assert_string_equal(kill.name, "a\\x0ab");
	}
}

TEST(a_trace_tells_an_oom_kill)
{
	struct trace_kill kill;

	find_kill(
		SIGKILL_LINE(
			"           <...>", "128",
			"a") "           <...>-77      [001] ..... 45.679000: "
			     "mark_victim: pid=42\n",
		42, 0, &kill);
	assert_true(kill.oom && kill.from_kernel);
	assert_string_equal(kill.name, "");
}

TEST(names_and_forged_siginfo_cannot_mislead_the_trace)
{
	static const char trace[] = PROBE_LINE SIGKILL_LINE(
		"   a-1 [0] 1.0: ", "-1", " pid=7 grp=1");
	struct trace_kill kill;

	assert_int_equal(find_kill(trace, 7, 0, &kill), -ENOENT);
	assert_int_equal(find_kill(trace, 42, 45000, &kill), 0);
	assert_int_equal(kill.pid, 77);
	assert_false(kill.has_uid);
}

TEST(a_stack_keeps_functions_and_modules)
{
	struct waitpoint point = { 0 };

	waitpoint_parse_stack("[<0>] fuse_flush+0x9a/0x1c0 [fuse]\n"
			      "[<ffffffff81000000>] filp_close+0x2f/0x70\n",
			      &point);
	assert_string_equal(point.stack, "fuse_flush [fuse] filp_close");
}

static void expect_mount(uint64_t id, const char *path, const char *mount,
			 const char *type)
{
	struct waitpoint point = { 0 };

	waitpoint_parse_mounts(
		"20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
		"21 20 0:40 / /home rw - autofs auto rw\n"
		"22 21 0:41 / /home rw shared:2 master:3 - nfs4 s:/h rw\n"
		"23 22 0:42 / /home/a\\040-\\040b\\012 rw - fuse.\033c x rw\n",
		id, path, &point);
	assert_string_equal(point.mount, mount);
	assert_string_equal(point.fs_type, type);
}

TEST(a_file_belongs_to_the_topmost_mount_over_it)
{
	expect_mount(0, "/home/alice", "/home", "nfs4");
	expect_mount(0, "/homework", "/", "ext4");
	expect_mount(21, "/", "/home", "autofs");
	expect_mount(99, "/", "", "");
	expect_mount(0, "/home/a - b\n/f", "/home/a - b\\x0a", "fuse.\\x1bc");
}

TEST(mounts_are_read_one_by_one_past_a_bad_line)
{
	const char *at =
		"30 20 0:51 /sub /a\\040b rw shared:1 - nfs4 files:/x\\040y "
		"rw,clientaddr=10.0.0.9,addr=10.0.0.1\n"
		"31 20 no mount\n"
		"32 20 259:3 / /f rw - fuse.x x,addr=1 user_id=1000,group_id=5";
	struct mount_entry entry;

	assert_true(mountinfo_next(&at, &entry));
	assert_int_equal(entry.id, 30);
	assert_int_equal(entry.device, mountinfo_device(51));
	assert_string_equal(entry.root, "/sub");
	assert_string_equal(entry.point, "/a b");
	assert_string_equal(entry.type, "nfs4");
	assert_string_equal(entry.source, "files:/x y");
	assert_string_equal(entry.address, "10.0.0.1");
	assert_true(mountinfo_next(&at, &entry));
	assert_int_equal(entry.id, 32);
	assert_int_equal(entry.device, mountinfo_device(259 << 20 | 3));
	assert_string_equal(entry.address, "");
	assert_int_equal(entry.owner, 1000);
	assert_false(mountinfo_next(&at, &entry));
}

static void expect_server(const char *type, const char *source,
			  const char *expected)
{
	struct mount_entry entry = { 0 };
	char server[64];

	text_copy(entry.type, sizeof(entry.type), type);
	text_copy(entry.source, sizeof(entry.source), source);
	cause_server(&entry, server, sizeof(server));
	assert_string_equal(server, expected);
}

TEST(a_server_is_the_host_of_a_network_mounts_source)
{
	expect_server("nfs", "files:/home/alice", "files");
	expect_server("nfs4", "[fd00::1]:/", "[fd00::1]");
	expect_server("cifs", "//files/alice", "files");
	expect_server("lustre", "a@o2ib:b@o2ib:/fs", "a@o2ib:b@o2ib");
	expect_server("gpfs", "fs0", "");
	expect_server("fuse.sshfs", "secret:/path", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_cannot_forge_a_line_of_status),
		cmocka_unit_test(a_zombie_with_threads_is_alive),
		cmocka_unit_test(a_name_cannot_shift_the_fields_of_stat),
		cmocka_unit_test(
			a_cgroup_is_found_by_its_whole_controller_name),
		cmocka_unit_test(a_counter_is_found_by_its_whole_key),
		cmocka_unit_test(two_log_records_make_one_kill),
		cmocka_unit_test(
			a_name_cannot_change_whose_kill_the_log_tells_of),
		cmocka_unit_test(
			a_cgroups_name_cannot_pin_a_kill_on_another_job),
		cmocka_unit_test(a_log_record_that_a_program_wrote_is_no_kill),
		cmocka_unit_test(a_trace_names_the_sender_of_a_recent_kill),
		cmocka_unit_test(
			a_newline_in_a_name_hides_no_kill_from_the_trace),
		cmocka_unit_test(a_trace_tells_an_oom_kill),
		cmocka_unit_test(
			names_and_forged_siginfo_cannot_mislead_the_trace),
		cmocka_unit_test(a_stack_keeps_functions_and_modules),
		cmocka_unit_test(a_file_belongs_to_the_topmost_mount_over_it),
		cmocka_unit_test(mounts_are_read_one_by_one_past_a_bad_line),
		cmocka_unit_test(
			a_server_is_the_host_of_a_network_mounts_source),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
