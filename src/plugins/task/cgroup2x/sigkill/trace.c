/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node's tracing instance for SIGKILL. */
#include "plugins/task/cgroup2x/sigkill/trace.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "common/util/file.h"
#include "common/util/text.h"

#define TRACEFS "/sys/kernel/tracing"
#define INSTANCE TRACEFS "/instances/cgroup2x"

/*
 * The signal_generate event does not give the sender's uid, and the sender has
 * usually exited by the time that the trace is read. A kprobe therefore records
 * si_uid, which is at offset 20 of every 64-bit siginfo.
 *
 * Linux 7.3 passes no siginfo for kill(2), and the trace then has stray bytes
 * for the uid. The probe records the pointer too, so that this case shows.
 */
#define PROBE "cgroup2x/cgroup2x_sender"
#define PROBE_DEFINITION \
	"p:" PROBE       \
	" do_send_sig_info sig=$arg1:s32 info=$arg2:u64 uid=+20($arg2):u32\n"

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
		bool needed; /* without the probe, only the uid is missing */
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
	/*
	 * If the last entry is enabled, the instance is complete. It must not
	 * be set up again, because setting the clock empties the trace, which
	 * running steps may still need.
	 */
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

/*
 * A line of the trace begins with the name of the process that was running,
 * aligned to the right in this many columns. For example:
 *
 *      "            bash-42   [001] d..1.  12.345678: signal_generate: ..."
 *
 * A process chooses its own name, which may hold blanks, colons and newlines.
 */
#define NAME_COLUMNS 16
#define VICTIM_KEY " comm="

struct line {
	const char *start;
	pid_t pid; /* the process that was running */
	int64_t time_ms;
	const char *event; /* the rest of the line, from the event's name on */
};

/*
 * Cut the next line off *rest, as strsep() would. A newline within the name of
 * the sender or of the victim does not end the line.
 */
static const char *next_line(char **rest)
{
	char *line = *rest;
	char *end = line;
	char *name;

	if (!line)
		return NULL;
	if (*line == ' ')
		end += strnlen(line, NAME_COLUMNS);
	name = memmem(end, strcspn(end, "\n"), VICTIM_KEY, strlen(VICTIM_KEY));
	/*
	 * Skip as many bytes as the victim's name can have. That never passes
	 * the end of the line, since enough other fields follow the name.
	 */
	if (name)
		end = name + strnlen(name, strlen(VICTIM_KEY) + NAME_COLUMNS);
	end = strchrnul(end, '\n');
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return line;
}

/* Returns false if text is not the line of an event. */
static bool parse_line(const char *text, struct line *line)
{
	uint64_t seconds = 0;
	uint64_t micros = 0;
	const char *colon;
	const char *time;

	if (strnlen(text, NAME_COLUMNS + 1) <= NAME_COLUMNS ||
	    text[NAME_COLUMNS] != '-')
		return false;
	*line = (struct line){ .start = text };
	text += NAME_COLUMNS + 1;
	text_pid(text, &line->pid);
	colon = strstr(text, ": ");
	time = colon ? memrchr(text, ' ', (size_t)(colon - text)) : NULL;
	time = text_number(text_after(time, " "), 10, &seconds);
	if (!text_number(text_after(time, "."), 10, &micros))
		return false;
	line->time_ms = (int64_t)((seconds * 1000 + micros / 1000) & INT64_MAX);
	line->event = colon + 2;
	return true;
}

/*
 * Whether the fields of a signal_generate event show a signal that was
 * delivered (res=0) to victim. The victim's name comes before its pid and could
 * imitate that field, so the pid is searched for from the end.
 */
static bool was_delivered_to(const char *fields, pid_t victim)
{
	pid_t pid = 0;
	const char *rest =
		text_pid(text_after(text_last(fields, " pid="), " pid="), &pid);

	return pid == victim && text_starts(rest, " grp=") &&
	       strstr(rest, " res=0");
}

/*
 * Fill in the sender from a signal_generate line. probe is the latest line of
 * our kprobe, which belongs to this signal if the same process caused it.
 */
static void take_sender(const struct line *line, const struct line *probe,
			const char *fields, struct trace_kill *kill)
{
	const char *code = text_after(strstr(fields, " code="), " code=");
	size_t blanks = MIN(strspn(line->start, " "), NAME_COLUMNS);
	long origin = code ? strtol(code, NULL, 10) : SI_KERNEL;
	uint64_t uid = 0;

	kill->from_kernel = origin > 0;
	kill->pid = line->pid;
	if (!text_starts(line->start + blanks, "<...>-"))
		text_clean(kill->name, sizeof(kill->name), line->start + blanks,
			   NAME_COLUMNS - blanks);
	/*
	 * The kernel fills in si_uid only for these two codes. With any other
	 * code the sender supplied the siginfo, and could have forged the uid.
	 */
	kill->has_uid =
		(origin == SI_USER || origin == SI_TKILL) && probe->event &&
		probe->pid == line->pid && !strstr(probe->event, " info=0 ") &&
		text_number(text_after(strstr(probe->event, " uid="), " uid="),
			    10, &uid);
	kill->uid = (uid_t)uid;
}

int trace_parse(char *content, pid_t victim, int64_t since_ms,
		struct trace_kill *kill)
{
	struct line probe = { 0 };
	bool sent = false;
	const char *text;

	*kill = (struct trace_kill){ 0 };
	while ((text = next_line(&content))) {
		struct line line;
		const char *fields;
		pid_t pid = 0;

		if (!parse_line(text, &line) || line.time_ms < since_ms)
			continue;
		if (text_starts(line.event, "cgroup2x_sender: "))
			probe = line;
		text_pid(text_after(line.event, "mark_victim: pid="), &pid);
		kill->oom = kill->oom || pid == victim;
		fields = text_after(line.event, "signal_generate: sig=9 ");
		if (fields && !sent && was_delivered_to(fields, victim)) {
			take_sender(&line, &probe, fields, kill);
			sent = true;
		}
	}
	return sent || kill->oom ? 0 : -ENOENT;
}
