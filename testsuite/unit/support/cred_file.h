/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writing spool/cred_state as slurmd does, from Slurm's cred_context.c. */
#ifndef CGROUP2X_UNIT_CRED_FILE_H
#define CGROUP2X_UNIT_CRED_FILE_H

#include "janitor/steps/cred_state.h"

#define CRED_FILE "spool/" CRED_STATE_FILE

/* Each is named for the first release that has it. */
enum cred_layout {
	LAYOUT_22_05,
	LAYOUT_24_11,
	LAYOUT_25_11,
	LAYOUT_26_05,
	LAYOUT_COUNT,
};

/* The newest layout is renamed into place, as Slurm does with other state. */
void cred_file_save(enum cred_layout layout, const struct job_entry *entries,
		    size_t count);

#endif
