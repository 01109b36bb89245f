/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a slurmstepd can still do its work. */
#include "plugins/proctrack/cgroup2x/janitor/pulse.h"

#include <string.h>

#include "common/cgroup/memory.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/outbox.h"
#include "common/util/text.h"

#define STUCK_MS 1500
#define STARVED_MS 700
#define SECOND_LOOK_MS 100

static bool job_is_full(const struct stepcg *cg)
{
	struct memory_usage usage;

	memory_read_sizes(cg, &usage);
	return memory_fills(usage.job_bytes, usage.job_limit_bytes);
}

static bool is_blocked(char state)
{
	return state == 'D' || state == 'T' || state == 't';
}

/* True if the thread that was blocked has not run since. */
static bool is_unmoved(const struct pulse *pulse)
{
	struct proc_status status;

	return pulse->blocked_tid &&
	       proc_status_read(pulse->blocked_tid, &status) == 0 &&
	       is_blocked(status.state) &&
	       status.switches == pulse->blocked_switches;
}

void pulse_take(struct pulse *pulse, pid_t stepd, const struct stepcg *cg,
		int64_t now_ms)
{
	scoped_close int proc_fd = proc_open(stepd);
	scoped_close int threads_fd = dir_open(proc_fd, "task");
	scoped_closedir DIR *threads = NULL;
	bool restless = false;
	const char *name;

	if (is_unmoved(pulse))
		return;
	pulse->blocked_tid = 0;
	threads = dir_list(threads_fd);
	while ((name = dir_next(threads))) {
		struct proc_status status;
		pid_t tid = 0;

		/* A message of ours that hangs holds nothing up. */
		if (!text_pid(name, &tid) ||
		    proc_status_read(tid, &status) < 0 ||
		    !strcmp(status.name, OUTBOX_THREAD))
			continue;
		restless = restless || status.state == 'R' ||
			   is_blocked(status.state);

		if (is_blocked(status.state) && !pulse->blocked_tid) {
			pulse->blocked_tid = tid;
			pulse->blocked_switches = status.switches;
			pulse->blocked_ms = now_ms;
		}
	}
	if (!restless || !job_is_full(cg))
		pulse->straining_ms = 0;
	else if (!pulse->straining_ms)
		pulse->straining_ms = now_ms;
}

bool pulse_is_stuck(const struct pulse *pulse, int64_t now_ms)
{
	return pulse->blocked_tid && now_ms - pulse->blocked_ms >= STUCK_MS;
}

bool pulse_own_is_stuck(const struct stepcg *cg)
{
	struct pulse pulse = { 0 };

	pulse_take(&pulse, getpid(), cg, clock_now_ms());
	if (pulse.blocked_tid)
		clock_nap_ms(SECOND_LOOK_MS);
	return is_unmoved(&pulse);
}

bool pulse_is_failing(const struct pulse *pulse, int64_t now_ms)
{
	return pulse_is_stuck(pulse, now_ms) ||
	       (pulse->straining_ms &&
		now_ms - pulse->straining_ms >= STARVED_MS);
}
