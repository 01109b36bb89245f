/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parsers of /proc, the cgroup files, the kernel log and the trace. */
#include <string.h>

#include "common/evidence/cause.h"
#include "plugins/task/cgroup2x/oom/kmsg.h"
#include "common/proc/mountinfo.h"
#include "plugins/task/cgroup2x/sigkill/trace.h"
#include "common/evidence/waitpoint.h"
#include "plugins/task/cgroup2x/monitor/activity.h"
#include "fuzz.h"

static void parse_process(const char *text)
{
	struct proc_status status;
	struct proc_stat stat;
	char path[24];

	if (proc_status_parse(text, &status) == 0)
		require(status.tgid > 0 && fuzz_is_harmless(status.name));
	proc_stat_parse(text, &stat);
	if (proc_cgroup_parse(text, "", path, sizeof(path)) == 0 ||
	    proc_cgroup_parse(text, "freezer", path, sizeof(path)) == 0)
		require(!strchr(path, '\n'));
}

static void parse_cgroup(const char *text)
{
	scoped_pidlist struct pidlist list = { 0 };

	require(pidlist_parse(&list, text) == 0);
	pidlist_sort(&list, 0);
	for (size_t i = 0; i < list.count; i++)
		require(list.pids[i] > (i ? list.pids[i - 1] : 0));
	activity_parse_faults(text, "", &(struct thrash_sample){ 0 });
}

static void parse_waitpoint(const char *text)
{
	struct waitpoint point = { 0 };

	waitpoint_parse_stack(text, &point);
	waitpoint_parse_mounts(text, 0, "/home/alice", &point);
	waitpoint_parse_mounts(text, 21, "/", &point);
	require(fuzz_is_harmless(point.stack) &&
		fuzz_is_harmless(point.mount) &&
		fuzz_is_harmless(point.fs_type));
	require(cause_name(cause_of(
		&(struct cause_clues){ .wchan = "", .stack = point.stack })));
	require(fuzz_is_harmless(cause_read_stack("", point.stack).module));
}

static void parse_mounts(const char *text)
{
	struct mount_entry entry;
	char server[24];

	for (const char *at = text; mountinfo_next(&at, &entry);) {
		cause_server(&entry, server, sizeof(server));
		require(fuzz_is_harmless(server) &&
			fuzz_is_harmless(entry.address));
	}
	mountinfo_nfs_idle_s(text, "files:/d");
}

static void parse_log(char *text)
{
	struct kmsg_parser parser = { 0 };
	struct kmsg_kill kill;
	const char *record;

	while ((record = strsep(&text, "\n")))
		if (kmsg_parse(&parser, record, &kill))
			require(kill.pid > 0 && fuzz_is_harmless(kill.name));
}

static void parse_trace(char *text)
{
	struct trace_kill kill;

	if (trace_parse(text, 42, 0, &kill) == 0)
		require(fuzz_is_harmless(kill.name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *text = fuzz_string(data, size);
	scoped_free char *copy = fuzz_string(data, size);

	parse_process(text);
	parse_cgroup(text);
	parse_waitpoint(text);
	parse_mounts(text);
	parse_log(text);
	parse_trace(copy);
	return 0;
}
