/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Judging from a stuck thread's kernel stack what it seems to wait for. These
 * functions only examine the text that they are given, and read no file.
 */
#ifndef CGROUP2X_EVIDENCE_CAUSE_H
#define CGROUP2X_EVIDENCE_CAUSE_H

#include <stdbool.h>

#include "common/proc/mountinfo.h"

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_CORE_DUMP,
	CAUSE_FROZEN_FS,
	CAUSE_FUSE,
	CAUSE_NETWORK_FS,
	CAUSE_GPU,
	CAUSE_FREEING, /* not stuck, but slow to free a lot of memory */
	CAUSE_BLOCK_IO,
	CAUSE_INTERCONNECT,
	CAUSE_AUTOMOUNT,
	CAUSE_MMAP_LOCK,
	CAUSE_IO_URING,
	CAUSE_TRACER,
	CAUSE_PID_NAMESPACE,
	CAUSE_USERFAULTFD,
	CAUSE_FREEZER,
	CAUSE_MEMORY_LIMIT,
	CAUSE_COUNT,
};

/*
 * What is known about a thread. Only facts from the kernel belong here, and no
 * names that a user can choose. wchan and stack may be "" but not NULL. The
 * other fields may be left 0.
 */
struct cause_clues {
	const char *wchan;
	const char *stack; /* functions and [modules], separated by spaces */
	bool dumping; /* whether the thread is writing a core file */
	bool running; /* whether the thread is in state R */
	bool has_memory; /* as in struct proc_status */
	/* True if the step's memory fell between two looks. */
	bool memory_falling;
	/* The type of the mount whose pages the thread awaits, or NULL. */
	const char *fs_type;
};

/* What a stack says by itself, without the other clues. */
struct stack_reading {
	enum cause cause;
	/*
	 * The file system that the stack shows, or NULL. It is a prefix of the
	 * mount's type: "nfs" stands for "nfs4" too.
	 */
	const char *fs_type;
	char module[32]; /* the kernel module of the deciding frame, or "" */
	/* True if the thread waits for pages of an unknown file system. */
	bool page_wait;
	/* True if the thread is in a page fault, which can be on any file. */
	bool faulting;
	/* True if the thread syncs every file system, as sync(2) does. */
	bool syncing;
};

/* The likeliest cause, from all the clues. */
enum cause cause_of(const struct cause_clues *clues);

/* Judge a stack. If it is "", wchan is read as a stack of one frame. */
struct stack_reading cause_read_stack(const char *wchan, const char *stack);

/*
 * The cause for a wait on a mount of this type: CAUSE_NETWORK_FS, CAUSE_FUSE,
 * CAUSE_BLOCK_IO or CAUSE_UNKNOWN.
 */
enum cause cause_of_fs_type(const char *fs_type);

/* The cause's name in event records, such as "frozen_fs". */
const char *cause_name(enum cause cause);

/* The reverse of cause_name(). Any other name gives CAUSE_UNKNOWN. */
enum cause cause_named(const char *name);

/* The cause for a message, such as "a frozen file system". */
const char *cause_words(enum cause cause);

/*
 * Copy the name of a network mount's server, through text_clean(). It is "" for
 * any other mount, and if the source is neither "host:/path" nor
 * "//host/share".
 */
void cause_server(const struct mount_entry *entry, char *server, size_t size);

#endif
