/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The few keys of slurm.conf and cgroup.conf that matter to us. */
#include "cli/node/slurm_conf.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "common/settings/conf_file.h"

#define FILE_BYTES_MAX ((size_t)256 << 20)

static const char *const names[CONF_COUNT] = {
	[CONF_ACCOUNTING_STORAGE] = "AccountingStorageType",
	[CONF_ACCT_GATHER_PARAMETERS] = "JobAcctGatherParams",
	[CONF_ACCT_GATHER_TYPE] = "JobAcctGatherType",
	[CONF_CLUSTER_NAME] = "ClusterName",
	[CONF_LAUNCH_PARAMETERS] = "LaunchParameters",
	[CONF_MESSAGE_TIMEOUT] = "MessageTimeout",
	[CONF_PLUGIN_DIR] = "PluginDir",
	[CONF_PROCTRACK_TYPE] = "ProctrackType",
	[CONF_SELECT_TYPE] = "SelectType",
	[CONF_SELECT_PARAMETERS] = "SelectTypeParameters",
	[CONF_SLURMD_LOG] = "SlurmdLogFile",
	[CONF_SLURMD_PID_FILE] = "SlurmdPidFile",
	[CONF_SPOOL_DIR] = "SlurmdSpoolDir",
	[CONF_TASK_PLUGIN] = "TaskPlugin",
	[CONF_UNKILLABLE_TIMEOUT] = "UnkillableStepTimeout",
	[CONF_VSIZE_FACTOR] = "VSizeFactor",
	[CONF_CGROUP_MOUNT] = "CgroupMountpoint",
	[CONF_ALLOWED_RAM] = "AllowedRAMSpace",
	[CONF_CGROUP_PLUGIN] = "CgroupPlugin",
	[CONF_CGROUP_SLICE] = "CgroupSlice",
	[CONF_CONSTRAIN_CORES] = "ConstrainCores",
	[CONF_CONSTRAIN_RAM] = "ConstrainRAMSpace",
	[CONF_CONSTRAIN_SWAP] = "ConstrainSwapSpace",
	[CONF_MAX_RAM] = "MaxRAMPercent",
};

const char *conf_name(enum conf_key key)
{
	return names[key];
}

const char *conf_get(const struct conf *conf, enum conf_key key,
		     const char *fallback)
{
	return *conf->value[key] ? conf->value[key] : fallback;
}

bool conf_is_yes(const struct conf *conf, enum conf_key key)
{
	const char *value = conf->value[key];

	return !strcasecmp(value, "yes") || !strcasecmp(value, "true") ||
	       !strcasecmp(value, "up") || !strcmp(value, "1");
}

void conf_expand(struct text *to, const char *text, const char *letters,
		 const char *const *values)
{
	for (; *text; text++) {
		const char *letter = *text == '%' && text[1] ?
					     strchr(letters, text[1]) :
					     NULL;

		if (letter) {
			text_add(to, "%s", values[letter - letters]);
			text++;
		} else {
			text_add(to, "%c", *text);
		}
	}
}

static bool has_key(const struct conf_pair *pair, const char *name)
{
	return strlen(name) == pair->key_length &&
	       !strncasecmp(name, pair->key, pair->key_length);
}

int conf_take_line(const char *line, void *data, struct text *problem)
{
	struct conf *conf = data;
	struct conf_pair pair;

	(void)problem;
	/* The rest of a partition's line is about that partition alone. */
	while ((line = conf_next_pair(line, &pair)) &&
	       !has_key(&pair, "PartitionName"))
		for (enum conf_key key = 0; key < CONF_COUNT; key++)
			if (has_key(&pair, names[key]))
				text_copy(conf->value[key],
					  MIN(pair.length + 1,
					      sizeof(conf->value[key])),
					  pair.value);
	return 0;
}

/*
 * Treat the name in an Include line as Slurm does: %c is the cluster's name in
 * lower case, and a name with "*" is skipped.
 */
static bool resolve_include(struct text *name, void *data)
{
	const struct conf *conf = data;
	struct text cluster = { 0 };
	struct text expanded = { 0 };

	for (const char *at = conf->value[CONF_CLUSTER_NAME]; *at; at++)
		text_add(&cluster, "%c", tolower((unsigned char)*at));
	conf_expand(&expanded, name->str, "c",
		    (const char *const[]){ cluster.str });
	*name = expanded;
	return !strchr(name->str, '*');
}

int conf_read(struct conf *conf, const char *path, struct text *problem)
{
	const struct conf_reader reader = { .bytes_max = FILE_BYTES_MAX,
					    .take_line = conf_take_line,
					    .resolve = resolve_include,
					    .data = conf };
	struct text cause = { 0 };
	int rc = conf_file_read(&reader, path, &cause);

	if (rc < 0)
		text_add(problem, "cannot read %s", cause.str);
	return rc;
}
