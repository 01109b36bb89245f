/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon that we run in, and its configuration, free of Slurm's types. */
#ifndef CGROUP2X_SLURM_SITE_H
#define CGROUP2X_SLURM_SITE_H

#include "common/cgroup/features.h"
#include "common/cgroup/left_memory.h"
#include "common/policy/ending.h"
#include "common/util/reporter.h"
#include "common/policy/settings.h"

struct site {
	char node[256];
	struct layout layout;
	char spool_dir[TEXT_SIZE];
	char conf_file[TEXT_SIZE]; /* slurm.conf; known to slurmd only */
	char bin_dir[TEXT_SIZE]; /* of scontrol, or ""; likewise */
	char event_log[TEXT_SIZE]; /* "" if it is off */
	char unkillable_program[TEXT_SIZE]; /* "" if there is none */
	struct step_terms terms; /* epilog_in_job is meant for an extern step */
	int64_t loaded_at;
	bool reloads_in_place; /* slurmd, before 23.11 */
	bool has_our_proctrack;
	bool signals_children; /* SignalChildrenProcesses */
	struct settings settings;
};

/*
 * Read it all. Bad settings are logged, and make this fail; the site then has
 * the defaults with Enforce=no, which a step can run with.
 */
int site_load(struct site *site);

/*
 * If slurmd has been reconfigured in place, read again what that can change,
 * and return true. Slurm dates its configuration in whole seconds, so one in
 * the same second as the last goes unnoticed. Not for a slurmd that may be
 * exiting.
 */
bool site_reload(struct site *site);

/* The terms of a step that is launched now. step is "0", "extern" and so on. */
static inline struct step_terms site_terms(const struct site *site,
					   const char *step)
{
	struct step_terms terms = site->terms;

	terms.epilog_in_job &= text_starts(step, "extern");
	return terms;
}

/* The path of EventProgram, or NULL if there is none. */
static inline const char *site_event_program(const struct site *site)
{
	const char *path = site->settings.event_program;

	return *path == '/' ? path : NULL;
}

static inline struct left_memory site_left_memory(const struct site *site)
{
	return (struct left_memory){ &site->layout, site->node,
				     site->spool_dir };
}

static inline void site_enter_left_memory(const struct site *site,
					  const struct stepcg *cg,
					  const struct event_source *source)
{
	const struct left_memory left = site_left_memory(site);

	left_memory_enter(&left, cg, source);
}

/* Log that this daemon lacks it; of a privilege, once since slurmd started. */
void site_tell_lack(const struct site *site, enum feature feature);

/* Straight to Slurm's log, which can block. */
void site_log(enum report_level level, const char *line);

struct reporter *site_reporter(const struct site *site);

/* The number behind "batch", "extern", "interactive" or "3". */
uint32_t site_step_number(const char *step);

/* From Slurm 26.05 a job's cgroup is named by a SLUID. 0 for another name. */
uint64_t site_sluid(const char *job);

/* A job of "srun --no-allocate", which neither slurmd nor the controller lists.
 */
bool site_is_no_allocate(uint32_t job_id);

#endif
