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
	/* From here on, those of cgroup.conf. */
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

/* A key that is not set has "". Start from {0}. */
struct conf {
	char value[CONF_COUNT][2 * TEXT_SIZE];
};

/* Read a file and those that it includes. On failure, problem says why. */
int conf_read(struct conf *conf, const char *path, struct text *problem);

/* What that does with each line. data is the conf. */
int conf_take_line(const char *line, void *data, struct text *problem);

const char *conf_name(enum conf_key key);
const char *conf_get(const struct conf *conf, enum conf_key key,
		     const char *otherwise);
bool conf_is_yes(const struct conf *conf, enum conf_key key);

/* Add text, with "%" and each of the letters replaced by its value. */
void conf_expand(struct text *to, const char *text, const char *letters,
		 const char *const *values);

#endif
