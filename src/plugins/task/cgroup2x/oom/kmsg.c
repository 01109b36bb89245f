/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel log says of OOM kills. */
#include "plugins/task/cgroup2x/oom/kmsg.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "common/util/file.h"
#include "common/util/text.h"

/* A read of /dev/kmsg fails if the record does not fit into the buffer. */
#define RECORD_SIZE 8192

/*
 * A record with a higher number was written by a program, and not by the
 * kernel.
 */
#define KERNEL_PRIORITY_MAX 7

int kmsg_open(void)
{
	int fd = file_open(AT_FDCWD, "/dev/kmsg", O_RDONLY | O_NONBLOCK);

	if (fd >= 0)
		lseek(fd, 0, SEEK_END);
	return fd;
}

/*
 * A record is "priority,sequence,microseconds,flags;message". Returns the
 * message, or NULL if the record is malformed or is not the kernel's own.
 */
static const char *parse_header(const char *record, int64_t *time_ms)
{
	uint64_t priority = 0;
	uint64_t number = 0;
	const char *at = text_number(record, 10, &priority);

	at = text_number(text_after(at, ","), 10, &number);
	at = text_number(text_after(at, ","), 10, &number);
	if (!at || priority > KERNEL_PRIORITY_MAX)
		return NULL;
	*time_ms = (int64_t)(number / 1000);
	return text_after(strchr(at, ';'), ";");
}

/*
 * Copy the value that follows key. A job can put such a key into the name of a
 * cgroup or a process, so nothing is copied if the key occurs twice.
 */
static void copy_field(char *to, const char *message, const char *key)
{
	const char *value = text_after(strstr(message, key), key);

	if (value && !strstr(value, key))
		text_copy(to, MIN(strcspn(value, ",") + 1, KMSG_PATH_SIZE),
			  value);
}

/*
 * Parse an "oom-kill:" record. The victim's name comes before its pid and could
 * imitate that field, so the pid is searched for from the end.
 */
static void parse_summary(const char *message, struct kmsg_kill *summary)
{
	*summary = (struct kmsg_kill){ 0 };
	text_pid(text_after(text_last(message, ",pid="), ",pid="),
		 &summary->pid);
	copy_field(summary->cgroup, message, ",task_memcg=");
	if (text_starts(message, "oom-kill:constraint=CONSTRAINT_MEMCG"))
		copy_field(summary->limit, message, ",oom_memcg=");
}

/* Copy a process's name, in which the log has unprintable bytes as \xNN. */
static void parse_name(const char *from, const char *end, char *name)
{
	char raw[PROC_NAME_SIZE];
	size_t length = 0;

	while (from < end && length < sizeof(raw)) {
		if (end - from >= 4 && text_starts(from, "\\x") &&
		    isxdigit((unsigned char)from[2]) &&
		    isxdigit((unsigned char)from[3])) {
			const char digits[] = { from[2], from[3], '\0' };

			raw[length++] = (char)strtoul(digits, NULL, 16);
			from += 4;
		} else {
			raw[length++] = *from++;
		}
	}
	text_clean(name, PROC_NAME_SIZE, raw, length);
}

static uint64_t parse_resident_bytes(const char *figures)
{
	static const char *const keys[] = { " anon-rss:", " shmem-rss:" };
	uint64_t sum = 0;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		uint64_t kilobytes = 0;

		text_number(text_after(strstr(figures, keys[i]), keys[i]), 10,
			    &kilobytes);
		sum += kilobytes * 1024;
	}
	return sum;
}

/* Set *origin from the prefix of the message, and return what follows it. */
static const char *parse_origin(const char *message, enum oom_origin *origin)
{
	static const struct {
		const char *prefix;
		enum oom_origin origin;
	} forms[] = {
		{ "Memory cgroup out of memory: ", ORIGIN_CGROUP },
		{ "Out of memory: ", ORIGIN_NODE },
		{ "Out of memory (oom_kill_allocating_task): ", ORIGIN_NODE },
	};

	*origin = ORIGIN_UNKNOWN;
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		if (text_starts(message, forms[i].prefix)) {
			*origin = forms[i].origin;
			return message + strlen(forms[i].prefix);
		}
	}
	return message;
}

bool kmsg_parse(struct kmsg_parser *parser, const char *record,
		struct kmsg_kill *kill)
{
	enum oom_origin origin = ORIGIN_UNKNOWN;
	int64_t time_ms = 0;
	pid_t pid = 0;
	const char *message = parse_header(record, &time_ms);
	const char *name;
	const char *end;

	if (!message)
		return false;
	if (text_starts(message, "oom-kill:")) {
		parse_summary(message, &parser->summary);
		return false;
	}
	message = text_after(parse_origin(message, &origin), "Killed process ");
	name = text_after(text_pid(message, &pid), " (");
	end = name ? text_last(name, ") total-vm:") : NULL;
	if (!end)
		return false;
	*kill = parser->summary.pid == pid ? parser->summary :
					     (struct kmsg_kill){ .pid = pid };
	parser->summary.pid = 0;
	kill->time_ms = time_ms;
	kill->origin = origin;
	kill->resident_bytes = parse_resident_bytes(end);
	parse_name(name, end, kill->name);
	return true;
}

bool kmsg_next(int fd, struct kmsg_parser *parser, struct kmsg_kill *kill)
{
	char record[RECORD_SIZE + 1];

	for (;;) {
		ssize_t got = read(fd, record, RECORD_SIZE);

		/* Unread records were overwritten. Go on with the oldest. */
		if (got < 0 && errno == EPIPE)
			continue;
		if (got <= 0)
			return false;
		record[got] = '\0';
		if (kmsg_parse(parser, record, kill))
			return true;
	}
}
