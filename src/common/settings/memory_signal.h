/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The job variable CGROUP2X_MEMORY_SIGNAL=[B:]SIGNAL@PERCENT. With it, a job
 * asks for a signal when its memory passes that share of its limit.
 */
#ifndef CGROUP2X_SETTINGS_MEMORY_SIGNAL_H
#define CGROUP2X_SETTINGS_MEMORY_SIGNAL_H

#include "common/util/text.h"

#define MEMORY_SIGNAL_VARIABLE "CGROUP2X_MEMORY_SIGNAL"

struct memory_signal {
	int number; /* the signal, or 0 if the job has not asked for one */
	uint32_t percent;
	bool batch_only; /* whether "B:" asks for the batch shell alone */
	char name[16]; /* without "SIG", such as "USR1" */
};

/*
 * Read the variable from a job's environment. number_of() turns a signal's name
 * or number into its number, and returns 0 if there is no such signal. A bad
 * value gives a number of 0, and a sentence about it is added to warning.
 */
struct memory_signal memory_signal_read(char *const *environment,
					int (*number_of)(const char *name),
					struct text *warning);

/*
 * Whether held_bytes is above the wanted share of limit_bytes. The caller must
 * check that the job has asked for a signal, since the share is 0 otherwise.
 */
bool memory_signal_is_due(const struct memory_signal *wanted,
			  uint64_t held_bytes, uint64_t limit_bytes);

#endif
