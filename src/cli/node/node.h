/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This node's configuration, from its own files and with no daemon's help. */
#ifndef CGROUP2X_CLI_NODE_NODE_H
#define CGROUP2X_CLI_NODE_NODE_H

#include "cli/args/options.h"
#include "cli/node/install.h"
#include "cli/node/slurm_conf.h"
#include "common/cgroup/features.h"
#include "common/settings/settings.h"

/* A node holds no pointers, so that a thread can work on a copy. */
struct node {
	char name[256];
	char host[256];
	struct text conf_path; /* of slurm.conf */
	struct text problem; /* of the read that failed */
	/* From node_read_conf(). */
	bool has_conf;
	struct conf conf;
	/* From node_read_settings(). */
	bool has_install;
	bool has_settings;
	struct install install;
	struct settings settings;
	struct text event_log; /* "" if it is off */
};

struct running {
	bool has_slurmd;
	bool is_known; /* the rest is; it takes root, in slurmd's pid namespace
			*/
	bool has_proctrack;
	bool has_task;
	bool is_replaced; /* a loaded plugin's file has been removed since */
	bool has_janitor;
};

/* The caller frees it. */
struct node *node_create(const struct options *options);

/*
 * In this order. Each gives up after a few seconds. After a stall, the second
 * may have left the dynamic loader locked, so that no thread can be started.
 */
int node_read_conf(struct node *node);
int node_read_settings(struct node *node);

/* With Slurm's defaults, which also serve if the files could not be read. */
const char *node_mount(const struct node *node);
const char *node_plugin_dirs(const struct node *node);
struct layout node_layout(const struct node *node);
struct text node_spool_dir(const struct node *node);

/*
 * Whether a slurmd holds the lock on its pid file. pid is 0 if none does, or if
 * it is in a pid namespace that we cannot see into.
 */
bool node_find_slurmd(const struct node *node, pid_t *pid);

struct running node_inspect_slurmd(const struct node *node);

/* Whether we have the feature, and no daemon has found that it has not. */
bool node_has_feature(const struct node *node, enum feature feature);

/* Of the installed Slurm, or failing that of the one that we were built for. */
bool node_is_since(const struct node *node, uint32_t release);

#endif
