/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node's tracing instance for SIGKILL. */
#include "common/proc/trace.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/util/file.h"

#define TRACEFS "/sys/kernel/tracing"
#define INSTANCE TRACEFS "/instances/cgroup2x"

/*
 * signal_generate does not give the sender's uid, and the sender is usually
 * gone when we ask. si_uid has it, at this place in every 64-bit siginfo.
 */
#define PROBE "cgroup2x/cgroup2x_sender"
#define PROBE_DEFINITION \
	"p:" PROBE " do_send_sig_info sig=$arg1:s32 uid=+20($arg2):u32\n"

/* Without O_APPEND, opening this file removes everybody's probes. */
static int edit_probes(const char *line, size_t length)
{
	scoped_close int fd = file_open(AT_FDCWD, TRACEFS "/kprobe_events",
					O_WRONLY | O_APPEND);

	return fd < 0 ? fd : fd_write_all(fd, line, length);
}

int trace_start(void)
{
	static const struct {
		const char *file;
		const char *value;
		bool needed;
	} setup[] = {
		{ "buffer_size_kb", "16", true },
		{ "trace_clock", "mono", true },
		{ "events/" PROBE "/filter", "sig == 9", false },
		{ "events/" PROBE "/enable", "1", false },
		{ "events/oom/mark_victim/enable", "1", true },
		{ "events/signal/signal_generate/filter", "sig == 9", true },
		{ "events/signal/signal_generate/enable", "1", true },
	};
	scoped_close int fd = -EBADF;
	uint64_t enabled = 0;

	if (mkdir(INSTANCE, 0700) < 0 && errno != EEXIST)
		return last_error();
	fd = dir_open(AT_FDCWD, INSTANCE);
	if (fd < 0)
		return fd;
	/* Setting the clock would wipe what running steps still need. */
	file_read_number(fd, setup[COUNT_OF(setup) - 1].file, &enabled);
	if (enabled)
		return 0;
	if (sizeof(long) == 8)
		edit_probes(PROBE_DEFINITION, sizeof(PROBE_DEFINITION) - 1);
	for (size_t i = 0; i < COUNT_OF(setup); i++) {
		int rc = file_write(fd, setup[i].file, setup[i].value);

		if (rc < 0 && setup[i].needed) {
			trace_stop();
			return rc;
		}
	}
	return 0;
}

void trace_stop(void)
{
	static const char removal[] = "-:" PROBE "\n";

	if (rmdir(INSTANCE) == 0)
		edit_probes(removal, sizeof(removal) - 1);
}

int trace_find_kill(pid_t victim, int64_t since_ms, struct trace_kill *kill)
{
	scoped_free char *content = NULL;
	int rc = proc_has_own_pids() ?
			 -EOPNOTSUPP :
			 file_read(AT_FDCWD, INSTANCE "/trace", &content);

	return rc < 0 ? rc : trace_parse(content, victim, since_ms, kill);
}
