/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What slurm.conf, cgroup.conf and cgroup2x.conf say about this node, without
 * any of Slurm's types. The struct has no pointers, so slurmd can send it to
 * the janitor as it is.
 */
#ifndef CGROUP2X_SETTINGS_NODE_CONFIG_H
#define CGROUP2X_SETTINGS_NODE_CONFIG_H

#include "common/cgroup/notes.h"
#include "common/leftovers/shared_memory.h"
#include "common/settings/settings.h"

struct node_config {
	char node[256]; /* NodeName */
	struct layout layout;
	char spool_dir[TEXT_SIZE]; /* SlurmdSpoolDir */
	/*
	 * These two are known in slurmd and the janitor, but not in slurmstepd.
	 */
	char conf_file[TEXT_SIZE]; /* the path of slurm.conf */
	char bin_dir[TEXT_SIZE]; /* the folder of scontrol, or "" */
	char event_log[TEXT_SIZE]; /* "" if it is off */
	char unkillable_program[TEXT_SIZE]; /* "" if there is none */
	char plugin_dirs[TEXT_SIZE]; /* PluginDir */
	struct step_timeouts timeouts; /* for a step, use config_timeouts() */
	int64_t loaded_at; /* when Slurm read slurm.conf, as a time_t */
	/* True if a reconfigure does not restart slurmd, as before 23.11. */
	bool reloads_in_place;
	bool logs_debug; /* whether the log level is debug or higher */
	bool has_our_proctrack; /* whether ProctrackType names cgroup2x */
	bool has_private_jobs; /* whether PrivateData includes jobs */
	bool signals_children; /* SignalChildrenProcesses */
	struct settings settings;
};

/*
 * The timeouts for a step that is launched now. step is "0", "extern" and so
 * on. Only the extern step can have epilog_in_job.
 */
static inline struct step_timeouts
config_timeouts(const struct node_config *config, const char *step)
{
	struct step_timeouts timeouts = config->timeouts;

	if (!text_starts(step, "extern"))
		timeouts.epilog_in_job = false;
	return timeouts;
}

/* The path of EventProgram, or NULL if there is none. */
static inline const char *config_event_program(const struct node_config *config)
{
	const char *path = config->settings.event_program;

	return *path == '/' ? path : NULL;
}

/* The argument for the functions of shared_memory.h. It points into config. */
static inline struct shared_memory
config_shared_memory(const struct node_config *config)
{
	return (struct shared_memory){ &config->layout, config->node,
				       config->spool_dir };
}

/* Call shared_memory_enter() for a step of this node. */
static inline void config_enter_shared_memory(const struct node_config *config,
					      const struct stepcg *cg,
					      const struct event_source *source)
{
	const struct shared_memory left = config_shared_memory(config);

	shared_memory_enter(&left, cg, source);
}

/* The library through which we call the controller. It is in PluginDir. */
#define SLURM_LIBRARY "libslurmfull.so"

#endif
