/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it looks like that a stuck thread is waiting for. */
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
	CAUSE_FREEING,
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

/* The kernel's words only. All but the first two may be left out. */
struct cause_clues {
	const char *wchan;
	const char *stack; /* functions and [modules], separated by spaces */
	bool dumping;
	bool running;
	bool has_memory;
	bool memory_falling; /* the step's, between two looks */
	const char *fs_type; /* of the mount whose pages it waits for */
};

/* What a stack says by itself. */
struct stack_reading {
	enum cause cause;
	const char *fs_type; /* how the type of the mount starts, or NULL */
	char module[32]; /* the innermost, or "" */
	bool page_wait; /* for a file's pages, and no frame says whose */
	bool faulting; /* in a page fault, and so not on the call's file */
	bool syncing; /* every file system, one after the other */
};

enum cause cause_of(const struct cause_clues *clues);

/* wchan stands in for a stack that is "". */
struct stack_reading cause_read_stack(const char *wchan, const char *stack);

/* CAUSE_NETWORK_FS, CAUSE_FUSE, CAUSE_BLOCK_IO or CAUSE_UNKNOWN. */
enum cause cause_of_fs_type(const char *fs_type);

const char *cause_name(enum cause cause); /* in event records */
enum cause cause_named(const char *name);
const char *cause_words(enum cause cause); /* "a frozen file system" */

/* The host that a network mount was made from, as cleaned text, or "". */
void cause_server(const struct mount_entry *entry, char *server, size_t size);

#endif
