/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The few keys of slurm.conf and cgroup.conf that matter to us. Slurm's own
 * reader will not do: it exits on an error, may ask the controller, and gives
 * its answer in a structure that changes with each release.
 */
#ifndef CGROUP2X_CLI_NODE_SLURM_CONF_H
#define CGROUP2X_CLI_NODE_SLURM_CONF_H

#include "common/util/text.h"

enum conf_key {
	CONF_ACCOUNTING_STORAGE,
	CONF_ACCT_GATHER_PARAMETERS,
	CONF_ACCT_GATHER_TYPE,
	CONF_CLUSTER_NAME,
	CONF_LAUNCH_PARAMETERS,
	CONF_MESSAGE_TIMEOUT,
	CONF_PLUGIN_DIR,
	CONF_PROCTRACK_TYPE,
	CONF_SELECT_TYPE,
	CONF_SELECT_PARAMETERS,
	CONF_SLURMD_LOG,
	CONF_SLURMD_PID_FILE,
	CONF_SPOOL_DIR,
	CONF_TASK_PLUGIN,
	CONF_UNKILLABLE_TIMEOUT,
	CONF_VSIZE_FACTOR,
	/* The rest are cgroup.conf's, but a key is read from either file. */
	CONF_CGROUP_MOUNT,
	CONF_ALLOWED_RAM,
	CONF_CGROUP_PLUGIN,
	CONF_CGROUP_SLICE,
	CONF_CONSTRAIN_CORES,
	CONF_CONSTRAIN_RAM,
	CONF_CONSTRAIN_SWAP,
	CONF_MAX_RAM,
	CONF_COUNT,
};

/* The value of each key, or "" if it is not set. Start from {0}. */
struct conf {
	char value[CONF_COUNT][2 * TEXT_SIZE];
};

/*
 * Add the keys of a file, and of those that it includes, to conf. Returns 0, or
 * a negative errno with the cause in problem.
 */
int conf_read(struct conf *conf, const char *path, struct text *problem);

/*
 * Add the keys of one line to data, which is a struct conf. conf_read() calls
 * this for each line. The fuzzer calls it directly, so that its input cannot
 * include other files.
 */
int conf_take_line(const char *line, void *data, struct text *problem);

/* A key as Slurm spells it, such as "PluginDir". */
const char *conf_name(enum conf_key key);

/* A key's value, or fallback if it is not set. */
const char *conf_get(const struct conf *conf, enum conf_key key,
		     const char *fallback);

/* Whether a key has one of the values that Slurm takes for true. */
bool conf_is_yes(const struct conf *conf, enum conf_key key);

/*
 * Append text to "to", with each %x replaced by values[i], where x is
 * letters[i]. For example, letters is "nh" for %n and %h. Any other "%" is
 * kept.
 */
void conf_expand(struct text *to, const char *text, const char *letters,
		 const char *const *values);

#endif
