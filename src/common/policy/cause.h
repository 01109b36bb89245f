/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it looks like that a stuck thread is waiting for. */
#ifndef CGROUP2X_POLICY_CAUSE_H
#define CGROUP2X_POLICY_CAUSE_H

#include <stdbool.h>

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_CORE_DUMP,
	CAUSE_FROZEN_FS,
	CAUSE_FUSE,
	CAUSE_NETWORK_FS,
	CAUSE_GPU,
	CAUSE_FREEING,
	CAUSE_BLOCK_IO,
};

/* The kernel's words only: nothing here is chosen by a user. */
struct cause_clues {
	const char *wchan;
	const char *stack; /* function names, separated by spaces */
	bool dumping;
	bool running;
	bool has_memory;
};

enum cause cause_of(const struct cause_clues *clues);

const char *cause_name(enum cause cause); /* in event records */
const char *cause_words(enum cause cause); /* "a frozen file system" */

#endif
