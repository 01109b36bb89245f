/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process or a thread, through /proc and through its descriptors. */
#include "common/proc/proc.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "common/proc/pidfd_numbers.h"
#include "common/util/base.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/* The fields of /proc/PID/stat, numbered as in proc(5). */
#define STAT_STATE 3
#define STAT_PGRP 5
#define STAT_TTY 7
#define STAT_TPGID 8
#define STAT_FLAGS 9
#define STAT_MINFLT 10
#define STAT_CMINFLT 11
#define STAT_UTIME 14
#define STAT_STIME 15
#define STAT_CUTIME 16
#define STAT_CSTIME 17
#define STAT_THREADS 20
#define STAT_STARTTIME 22
#define STAT_EXIT_CODE 52

/* A bit of STAT_FLAGS, from the kernel's sched.h: forked, but no exec yet. */
#define PF_FORKNOEXEC 0x40

static const char *proc_root = "/proc";

void proc_set_root(const char *root)
{
	proc_root = root;
}

bool proc_vanished(int rc)
{
	return rc == -ENOENT || rc == -ESRCH;
}

void proc_note_error(int *first, int rc)
{
	if (!proc_vanished(rc))
		keep_first_error(first, rc);
}

int proc_open(pid_t pid)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d", proc_root, pid);
	return dir_open(AT_FDCWD, path);
}

int proc_read(pid_t pid, const char *name, char **content)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/%s", proc_root, pid, name);
	return file_read(AT_FDCWD, path, content);
}

struct text proc_link(pid_t pid, const char *name)
{
	struct text target = { 0 };
	char path[PATH_MAX];
	ssize_t length;

	snprintf(path, sizeof(path), "%s/%d/%s", proc_root, pid, name);
	length = readlink(path, target.str, sizeof(target.str) - 1);
	target.length = (size_t)MAX(length, 0);
	return target;
}

int proc_children(pid_t pid, struct pidlist *list)
{
	scoped_free char *content = NULL;
	struct text file = { 0 };
	int rc;

	text_add(&file, "task/%d/children", pid);
	rc = proc_read(pid, file.str, &content);
	return rc < 0 ? rc : pidlist_parse(list, content);
}

static int add_numbered(const char *path, struct pidlist *list)
{
	scoped_close int fd = dir_open(AT_FDCWD, path);
	scoped_closedir DIR *dir = fd < 0 ? NULL : dir_list(fd);
	const char *name;
	pid_t pid;

	while ((name = dir_next(dir)))
		if (text_pid(name, &pid) && pidlist_add(list, pid) < 0)
			return -ENOMEM;
	return fd < 0 ? fd : -errno;
}

int proc_all(struct pidlist *list)
{
	return add_numbered(proc_root, list);
}

int proc_threads(pid_t pid, struct pidlist *list)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/task", proc_root, pid);
	return add_numbered(path, list);
}

/*
 * The kernel writes a newline in a name as \n, and a backslash as \\. Undo
 * that, and then escape the name in our own way.
 */
static void parse_name(const char *text, char *name)
{
	char raw[PROC_NAME_SIZE];
	size_t length = 0;

	for (; *text && *text != '\n' && length < sizeof(raw); text++) {
		bool escape =
			text[0] == '\\' && (text[1] == 'n' || text[1] == '\\');

		if (escape)
			text++;
		raw[length] = *text;
		if (escape && *text == 'n')
			raw[length] = '\n';
		length++;
	}
	text_clean(name, PROC_NAME_SIZE, raw, length);
}

static uint64_t signal_mask(const char *content, const char *key)
{
	uint64_t mask = 0;

	text_number(keyed_text(content, key), 16, &mask);
	return mask;
}

/* The line has the real, the effective and the saved uid, in that order. */
static uid_t saved_uid(const char *content)
{
	const char *at = keyed_text(content, "Uid:");
	uint64_t uid = 0;

	for (int i = 0; i < 3; i++)
		at = text_after(text_number(at, 10, &uid), "\t");
	return (uid_t)uid;
}

int proc_status_parse(const char *content, struct proc_status *status)
{
	const char *name = text_after(content, "Name:\t");
	const char *state = keyed_text(content, "State:");
	const char *tgid = keyed_text(content, "Tgid:");

	*status = (struct proc_status){
		.uid = (uid_t)keyed_number(content, "Uid:"),
		.saved_uid = saved_uid(content),
		.dumping = keyed_number(content, "CoreDumping:") != 0,
		.has_memory = keyed_text(content, "VmSize:") != NULL,
		.is_traced = keyed_number(content, "TracerPid:") != 0,
		.threads = keyed_number(content, "Threads:"),
		.pending = signal_mask(content, "SigPnd:") |
			   signal_mask(content, "ShdPnd:"),
		.caught = signal_mask(content, "SigCgt:"),
		.blocked = signal_mask(content, "SigBlk:"),
		.ignored = signal_mask(content, "SigIgn:"),
		.switches =
			keyed_number(content, "voluntary_ctxt_switches:") +
			keyed_number(content, "nonvoluntary_ctxt_switches:"),
	};
	/* The kernel shows a Tgid of 0 if the thread went during the read. */
	if (text_starts(tgid, "0\n"))
		return -ESRCH;
	if (!name || !state || *state < 'A' || *state > 'z' ||
	    !text_pid(tgid, &status->tgid))
		return -EBADMSG;
	text_pid(keyed_text(content, "Pid:"), &status->tid);
	text_pid(keyed_text(content, "PPid:"), &status->parent);
	/* The line has one pid for each namespace, the innermost last. */
	status->own_pid = status->tgid;
	for (const char *at = keyed_text(content, "NStgid:"); at;)
		at = text_after(text_pid(at, &status->own_pid), "\t");
	status->state = *state;
	parse_name(name, status->name);
	return 0;
}

int proc_status_at(int proc_fd, struct proc_status *status)
{
	scoped_free char *content = NULL;
	int rc = file_read(proc_fd, "status", &content);

	return rc < 0 ? rc : proc_status_parse(content, status);
}

int proc_status_read(pid_t pid, struct proc_status *status)
{
	scoped_free char *content = NULL;
	int rc = proc_read(pid, "status", &content);

	return rc < 0 ? rc : proc_status_parse(content, status);
}

/*
 * The start of a field, or NULL. The command name is in parentheses and can
 * hold any character, so fields are counted from the last ')'.
 */
static const char *stat_field(const char *content, int number)
{
	const char *at = strrchr(content, ')');

	for (int i = STAT_STATE; at && i <= number; i++)
		at = text_after(strchr(at, ' '), " ");
	return at;
}

/* 0 for a field that is missing or negative. */
static uint64_t stat_number(const char *content, int number)
{
	uint64_t value = 0;

	text_number(stat_field(content, number), 10, &value);
	return value;
}

/* Set sum to the sum of two fields. Returns false if either is missing. */
static bool add_fields(const char *content, int own, int reaped, uint64_t *sum)
{
	uint64_t more = 0;

	if (!text_number(stat_field(content, own), 10, sum) ||
	    !text_number(stat_field(content, reaped), 10, &more))
		return false;
	*sum += more;
	return true;
}

int proc_stat_parse(const char *content, struct proc_stat *stat)
{
	uint64_t tick_us = 1000000 / (uint64_t)sysconf(_SC_CLK_TCK);
	uint64_t user_ticks = 0;
	uint64_t kernel_ticks = 0;

	if (!add_fields(content, STAT_UTIME, STAT_CUTIME, &user_ticks) ||
	    !add_fields(content, STAT_STIME, STAT_CSTIME, &kernel_ticks) ||
	    !text_number(stat_field(content, STAT_STARTTIME), 10,
			 &stat->start_ticks))
		return -EBADMSG;
	stat->user_us = user_ticks * tick_us;
	stat->kernel_us = kernel_ticks * tick_us;
	stat->born_ms = clock_from_boot_ms(
		(int64_t)(stat->start_ticks * tick_us / 1000));
	stat->own_faults = stat_number(content, STAT_MINFLT);
	stat->reaped_faults = stat_number(content, STAT_CMINFLT);
	stat->has_terminal = stat_number(content, STAT_TTY) != 0;
	stat->is_in_foreground =
		stat->has_terminal && stat_number(content, STAT_PGRP) ==
					      stat_number(content, STAT_TPGID);
	stat->is_bare_fork = stat_number(content, STAT_FLAGS) & PF_FORKNOEXEC;
	stat->is_zombie = text_starts(stat_field(content, STAT_STATE), "Z") &&
			  stat_number(content, STAT_THREADS) <= 1;
	stat->wait_status = (int)stat_number(content, STAT_EXIT_CODE);
	return 0;
}

int proc_stat_read(pid_t pid, struct proc_stat *stat)
{
	scoped_free char *content = NULL;
	int rc = proc_read(pid, "stat", &content);

	return rc < 0 ? rc : proc_stat_parse(content, stat);
}

bool proc_has_memory(int proc_fd)
{
	char unused;

	return readlinkat(proc_fd, "exe", &unused, 1) >= 0;
}

bool proc_is_dying(const struct proc_status *status)
{
	return (status->pending & SIGNAL_BIT(SIGKILL)) ||
	       ((status->state == 'Z' || status->state == 'X') &&
		status->threads <= 1);
}

/*
 * list is the middle of a line such as "4:cpu,cpuacct:/path". On v2 it is
 * empty, and matches the controller "".
 */
static bool has_controller(const char *list, const char *controller)
{
	for (;; list++) {
		size_t length = strcspn(list, ",:\n");

		if (length == strlen(controller) &&
		    !strncmp(list, controller, length))
			return true;
		list += length;
		if (*list != ',')
			return false;
	}
}

int proc_cgroup_parse(const char *content, const char *controller, char *path,
		      size_t size)
{
	for (const char *line = content; line; line = strchr(line, '\n')) {
		const char *list;
		const char *found;
		uint64_t id = 0;

		if (*line == '\n')
			line++;
		list = text_after(text_number(line, 10, &id), ":");
		if (!list || !has_controller(list, controller))
			continue;
		found = text_after(list + strcspn(list, ":\n"), ":");
		if (!found)
			return -EBADMSG;
		text_copy(path, MIN(size, strcspn(found, "\n") + 1), found);
		return 0;
	}
	return -ENODATA;
}

int proc_cgroup_read(pid_t pid, const char *controller, char *path, size_t size)
{
	scoped_free char *content = NULL;
	int rc = proc_read(pid, "cgroup", &content);

	return rc < 0 ? rc : proc_cgroup_parse(content, controller, path, size);
}

/* The initial namespaces have the same inode numbers on every kernel. */
static bool is_outside_initial(const char *namespace, const char *initial)
{
	char path[PATH_MAX];
	char link[64] = "";

	snprintf(path, sizeof(path), "%s/self/ns/%s", proc_root, namespace);
	return readlink(path, link, sizeof(link) - 1) > 0 &&
	       strcmp(link, initial) != 0;
}

bool proc_has_own_pids(void)
{
	return is_outside_initial("pid", "pid:[4026531836]");
}

bool proc_has_own_cgroup_paths(void)
{
	return is_outside_initial("cgroup", "cgroup:[4026531835]");
}

bool path_is_within(const char *path, const char *top)
{
	const char *rest = text_after(path, top);

	return rest && (!*rest || *rest == '/');
}

void path_cut_last(char *path)
{
	char *slash = strrchr(path, '/');

	if (slash)
		*slash = '\0';
}

int pidfd_watch(pid_t pid)
{
	long fd = syscall(SYS_pidfd_open, pid, 0);

	return fd < 0 ? last_error() : (int)fd;
}

bool pidfd_has_exited(int pidfd)
{
	struct pollfd exit = { .fd = pidfd, .events = POLLIN };

	return poll(&exit, 1, 0) > 0;
}

int pidfd_signal(int proc_fd, pid_t tgid, int signal)
{
	if (tgid <= 1)
		return -EINVAL;
	if (proc_fd >= 0) {
		if (!syscall(SYS_pidfd_send_signal, proc_fd, signal, NULL, 0))
			return 0;
		if (errno == ESRCH)
			return -ESRCH;
	}
	return kill(tgid, signal) < 0 ? last_error() : 0;
}
