/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a step's processes have been doing: CPU time, and page faults. */
#include "plugins/task/cgroup2x/monitor/activity.h"

#include <string.h>

#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * On v1 the CPU time has to come from /proc, because a step has a cpuacct
 * cgroup only under jobacct_gather/cgroup.
 */
static int add_up_processes(const struct stepcg *cg, struct cpu_time *time)
{
	scoped_pidlist struct pidlist list = { 0 };
	int rc = stepcg_processes(cg, REACH_JOB, &list);

	if (rc < 0)
		return rc;
	*time = (struct cpu_time){ 0 };
	for (size_t i = 0; i < list.count; i++) {
		struct proc_stat stat;

		if (proc_stat_read(list.pids[i], &stat) < 0)
			continue;
		time->user_us += stat.user_us;
		time->kernel_us += stat.kernel_us;
	}
	return 0;
}

int activity_read_cpu(const struct stepcg *cg, struct cpu_time *time)
{
	scoped_free char *stat = NULL;
	int rc;

	if (cg->hierarchy == HIERARCHY_V1)
		return add_up_processes(cg, time);
	rc = file_read(cg->user_fd, "cpu.stat", &stat);
	if (rc < 0)
		return rc;
	time->user_us = keyed_number(stat, "user_usec");
	time->kernel_us = keyed_number(stat, "system_usec");
	return 0;
}

void activity_parse_faults(const char *stat, const char *prefix,
			   struct thrash_sample *sample)
{
	/*
	 * Before Linux 5.9 there is only "workingset_refault". That leaves out
	 * pages from swap, so it is not used.
	 */
	static const char *const refault_keys[] = { "workingset_refault_anon",
						    "workingset_refault_file" };
	struct text key = { 0 };

	text_add(&key, "%spgmajfault", prefix);
	sample->major_faults = keyed_number(stat, key.str);
	for (size_t i = 0; i < COUNT_OF(refault_keys); i++) {
		key.length = 0;
		text_add(&key, "%s%s", prefix, refault_keys[i]);
		sample->has_refaults = keyed_text(stat, key.str) != NULL;
		sample->refaults += keyed_number(stat, key.str);
	}
}

int activity_read_faults(const struct stepcg *cg, struct thrash_sample *sample)
{
	scoped_free char *pressure = NULL;
	scoped_free char *stat = NULL;
	struct cpu_time cpu = { 0 };
	int rc = activity_read_cpu(cg, &cpu);

	*sample = (struct thrash_sample){ .time_ms = clock_now_ms(),
					  .user_us = cpu.user_us };
	if (rc == 0)
		rc = file_read(cg->memory_fd, "memory.stat", &stat);
	if (rc < 0)
		return rc;
	activity_parse_faults(stat, cg->backend->stat_prefix, sample);
	/*
	 * The total is read, and no PSI trigger is set. Before Linux 6.5, a
	 * trigger can crash the kernel when its cgroup is removed.
	 */
	if (file_read(cg->memory_fd, "memory.pressure", &pressure) == 0)
		sample->has_stall = text_number(
			text_after(strstr(pressure, "total="), "total="), 10,
			&sample->stall_us);
	return 0;
}
