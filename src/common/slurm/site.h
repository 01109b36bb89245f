/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon that we run in, and its configuration, free of Slurm's types. */
#ifndef CGROUP2X_SLURM_SITE_H
#define CGROUP2X_SLURM_SITE_H

#include "common/cgroup/features.h"
#include "common/report.h"
#include "common/settings.h"

struct site {
	char node[256];
	char mount[256];
	char spool_dir[TEXT_SIZE];
	char event_log[TEXT_SIZE]; /* "" if it is off */
	char unkillable_program[TEXT_SIZE]; /* "" if there is none */
	int64_t unkillable_ms;
	int64_t kill_wait_ms;
	int64_t loaded_at;
	bool has_our_proctrack;
	struct settings settings;
};

/*
 * Read it all. Bad settings are logged, and then are the defaults with
 * Enforce=no. In slurmd, that makes this fail, to stop it from starting.
 */
int site_load(struct site *site);

/* Whether slurmd has been reconfigured in place, as it is before 23.11. */
bool site_is_stale(const struct site *site);

/* Straight to Slurm's log, which can block. */
void site_log(enum report_level level, const char *line);

struct reporter *site_reporter(const struct site *site);

/* Log one line for each of these features that the kernel lacks. */
void site_log_missing(const struct site *site, enum feature first,
		      enum feature end);

/* The number behind "batch", "extern", "interactive" or "3". */
uint32_t site_step_number(const char *step);

#endif
