/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading processes and threads through /proc, and signalling them through
 * descriptors. A parameter named proc_fd is a directory from proc_open().
 *
 * Choose with care which file to read. "status", "cgroup" and "wchan" do not
 * wait for a stuck process. "stat" and most others can wait for as long as the
 * process is stuck.
 */
#ifndef CGROUP2X_PROC_PROC_H
#define CGROUP2X_PROC_PROC_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/util/pidlist.h"
#include "common/util/text.h"

/*
 * Room for a command name of 15 bytes, even if text_clean() escapes them all.
 */
#define PROC_NAME_SIZE 64

/* The bit for a signal in the masks of struct proc_status. */
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/*
 * From /proc/PID/status. Reading it takes no lock that a stuck process can
 * hold.
 */
struct proc_status {
	pid_t tid;
	pid_t tgid; /* the process that the thread belongs to */
	pid_t own_pid; /* that process's pid in its own pid namespace */
	pid_t parent;
	uid_t uid; /* the real uid */
	uid_t saved_uid;
	char state; /* 'R', 'S', 'D', 'Z' and so on */
	bool dumping; /* whether the process is writing a core file */
	bool is_traced;
	bool has_memory; /* false once a thread is well into its exit */
	uint64_t threads;
	uint64_t pending; /* signals pending for the thread or its process */
	uint64_t caught; /* signals that have a handler */
	uint64_t blocked;
	uint64_t ignored;
	uint64_t switches; /* context switches, voluntary or not */
	char name[PROC_NAME_SIZE]; /* has been through text_clean() */
};

/* From /proc/PID/stat. Reading it blocks if the process is stuck in exec. */
struct proc_stat {
	/* This tells the process from a later one that has the same pid. */
	uint64_t start_ticks;
	int64_t born_ms; /* the start time, on the monotonic clock */
	/* CPU time, with that of the children that it has reaped. */
	uint64_t user_us;
	uint64_t kernel_us;
	/* Minor page faults: its own, and those of its reaped children. */
	uint64_t own_faults;
	uint64_t reaped_faults;
	bool has_terminal;
	bool is_in_foreground; /* whether it is in its terminal's foreground */
	bool is_bare_fork; /* true if the process has not called exec */
	bool is_zombie; /* true for a zombie that has no other thread left */
	int wait_status; /* a zombie's status, as waitpid() would give it */
};

/*
 * Read another directory in place of /proc, as the tests do. The string is not
 * copied, so it must stay valid.
 */
void proc_set_root(const char *root);

/* Whether an error means only that the process or the thread has gone. */
bool proc_vanished(int rc);

/* Like keep_first_error(), but a process that has gone is no error. */
void proc_note_error(int *first, int rc);

/*
 * Open the /proc directory of a process or thread, and return the descriptor.
 * It keeps referring to the same process even if the pid is reused.
 */
int proc_open(pid_t pid);

/* Read /proc/PID/name into a string that the caller frees. */
int proc_read(pid_t pid, const char *name, char **content);

/* The target of a link such as /proc/PID/exe, or "" if it cannot be read. */
struct text proc_link(pid_t pid, const char *name);

/*
 * Add the children of the process's main thread to list, oldest first. Zombies
 * are included.
 */
int proc_children(pid_t pid, struct pidlist *list);

/* Add every process of the node, or every thread of one process. */
int proc_all(struct pidlist *list);
int proc_threads(pid_t pid, struct pidlist *list);

/* Get a status from the file's content, from a /proc directory, or by pid. */
int proc_status_parse(const char *content, struct proc_status *status);
int proc_status_at(int proc_fd, struct proc_status *status);
int proc_status_read(pid_t pid, struct proc_status *status);

/* Get a stat from the file's content, or by pid. */
int proc_stat_parse(const char *content, struct proc_stat *stat);
int proc_stat_read(pid_t pid, struct proc_stat *stat);

/*
 * The same answer as has_memory in struct proc_status, but safe to ask about an
 * OOM victim.
 *
 * Reading "status" or "stat" takes a reference to the process's memory. If the
 * process exits just then, its memory is not freed until the reader has done.
 * Its parent could meanwhile run on, find no free memory, and be killed too.
 * This function takes no such reference. It returns false also if the process
 * has gone, or if the caller may not inspect it.
 */
bool proc_has_memory(int proc_fd);

/*
 * Whether the process has SIGKILL pending, or is a zombie with no other thread
 * left.
 */
bool proc_is_dying(const struct proc_status *status);

/*
 * Get the path of a process's cgroup, from the content of /proc/PID/cgroup or
 * by pid. controller names a v1 hierarchy, and is "" for v2. Returns -ENODATA
 * if the file has no line for it. A path that does not fit is cut off, with no
 * error.
 */
int proc_cgroup_parse(const char *content, const char *controller, char *path,
		      size_t size);
int proc_cgroup_read(pid_t pid, const char *controller, char *path,
		     size_t size);

/*
 * Whether we run in a pid namespace, or a cgroup namespace, other than the
 * initial one. The kernel's log and trace always give the pids and paths of the
 * initial namespaces, so they then differ from ours.
 */
bool proc_has_own_pids(void);
bool proc_has_own_cgroup_paths(void);

/*
 * Whether path is top, or lies below it. top must not end with a slash, so the
 * root is given as "".
 */
bool path_is_within(const char *path, const char *top);

/* Cut off the last component, in place: "/a/b" becomes "/a", and "/a" "". */
void path_cut_last(char *path);

/*
 * Returns a pidfd, which becomes readable when the process exits. The caller
 * closes it. This fails before Linux 5.3.
 */
int pidfd_watch(pid_t pid);

/* Whether the process of a pidfd has exited. This does not wait. */
bool pidfd_has_exited(int pidfd);

/*
 * Signal a process through its /proc directory, so that a reused pid cannot be
 * hit. Returns -ESRCH if that process has gone.
 *
 * If proc_fd is negative, or the kernel cannot signal through it, this falls
 * back to kill(2) on tgid. A tgid of 1 or less is always refused, since kill(2)
 * would take it for init or for a whole group of processes.
 */
int pidfd_signal(int proc_fd, pid_t tgid, int signal);

#endif
