/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for with CGROUP2X_MEMORY_SIGNAL=[B:]SIGNAL@PERCENT. */
#ifndef CGROUP2X_SETTINGS_MEMORY_SIGNAL_H
#define CGROUP2X_SETTINGS_MEMORY_SIGNAL_H

#include "common/util/text.h"

#define MEMORY_SIGNAL_VARIABLE "CGROUP2X_MEMORY_SIGNAL"

struct memory_signal {
	int number; /* 0 if the job has not asked */
	uint32_t percent;
	bool batch_only;
	char name[16]; /* "USR1" */
};

/*
 * number_of() takes a signal's name or number, and gives 0 for neither. A bad
 * value asks for nothing, and is described in warning.
 */
struct memory_signal memory_signal_read(char *const *environment,
					int (*number_of)(const char *name),
					struct text *warning);

bool memory_signal_is_due(const struct memory_signal *wanted,
			  uint64_t held_bytes, uint64_t limit_bytes);

#endif
