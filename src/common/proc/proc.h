/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process or a thread, through /proc and through its descriptors. */
#ifndef CGROUP2X_PROC_PROC_H
#define CGROUP2X_PROC_PROC_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/util/pidlist.h"
#include "common/util/text.h"

/* A command name of 15 bytes, all of them escaped. */
#define PROC_NAME_SIZE 64

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* From "status", which takes no lock that a stuck process can hold. */
struct proc_status {
	pid_t tid;
	pid_t tgid;
	pid_t own_pid; /* as its own pid namespace has it */
	pid_t parent;
	uid_t uid;
	char state;
	bool dumping;
	bool is_traced;
	bool has_memory; /* false once a thread is well into its exit */
	uint64_t threads;
	uint64_t pending; /* signals, the thread's and the process's */
	uint64_t caught; /* signals that have a handler */
	uint64_t blocked;
	uint64_t ignored;
	uint64_t switches;
	char name[PROC_NAME_SIZE]; /* through text_clean() */
};

/* From "stat", whose reader waits for a process that is stuck in exec. */
struct proc_stat {
	uint64_t start_ticks; /* tells a process from a later one of its pid */
	int64_t born_ms;
	/* The process's own time, and that of the children it has reaped. */
	uint64_t user_us;
	uint64_t kernel_us;
	/* Minor page faults: its own, and those of the children it has reaped.
	 */
	uint64_t own_faults;
	uint64_t reaped_faults;
	bool has_terminal;
	bool is_in_foreground; /* of that terminal */
	bool is_bare_fork; /* it has not called exec */
	bool is_zombie; /* with no thread left */
	int wait_status; /* of a zombie */
};

/* For tests. root must outlive its use. */
void proc_set_root(const char *root);

/* Whether an error means only that the process or the thread has gone. */
bool proc_vanished(int rc);

/* keep_first_error() for any other error. */
void proc_note_error(int *first, int rc);

/* The descriptor goes on meaning this process even if its pid is reused. */
int proc_open(pid_t pid);

int proc_read(pid_t pid, const char *name, char **content);

/* The target of one of its links, such as "exe"; "" if it cannot be read. */
struct text proc_link(pid_t pid, const char *name);

/* Add the children of its main thread, zombies too, oldest first. */
int proc_children(pid_t pid, struct pidlist *list);

/* Add every process of the node, or every thread of one process. */
int proc_all(struct pidlist *list);
int proc_threads(pid_t pid, struct pidlist *list);

int proc_status_parse(const char *content, struct proc_status *status);
int proc_status_at(int proc_fd, struct proc_status *status);
int proc_status_read(pid_t pid, struct proc_status *status);

int proc_stat_parse(const char *content, struct proc_stat *stat);
int proc_stat_read(pid_t pid, struct proc_stat *stat);

/*
 * Reading "status" or "stat" borrows a process's memory for a moment. If it
 * exits just then, the reader is left to free that memory, and its parent goes
 * on before that is done. This tells the same as has_memory without borrowing.
 */
bool proc_has_memory(int proc_fd);

/* Has been sent SIGKILL, or is a zombie with no thread left. */
bool proc_is_dying(const struct proc_status *status);

/*
 * A process's cgroup, from the content of its "cgroup" file. controller names
 * a v1 hierarchy, and is "" for v2.
 */
int proc_cgroup_parse(const char *content, const char *controller, char *path,
		      size_t size);
int proc_cgroup_read(pid_t pid, const char *controller, char *path,
		     size_t size);

/*
 * Whether our pids, or our paths of cgroups, differ from those in the kernel's
 * log and its trace, which are always the initial namespace's.
 */
bool proc_has_own_pids(void);
bool proc_has_own_cgroup_paths(void);

/* Whether path is top, or lies below it. */
bool path_is_within(const char *path, const char *top);

/* Leave the parent, which for "/a" is "". */
void path_cut_last(char *path);

/* A descriptor that is readable once the process has exited. */
int pidfd_watch(pid_t pid);

bool pidfd_has_exited(int pidfd);

/*
 * Signal the process whose /proc directory proc_fd is. Where the kernel cannot
 * do that, or proc_fd is a thread's, this falls back to kill(2) on tgid.
 */
int pidfd_signal(int proc_fd, pid_t tgid, int signal);

#endif
