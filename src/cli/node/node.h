/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * This node's configuration and its slurmd. No daemon is asked, so all of this
 * works while Slurm's daemons are down or hung.
 */
#ifndef CGROUP2X_CLI_NODE_NODE_H
#define CGROUP2X_CLI_NODE_NODE_H

#include "cli/args/options.h"
#include "cli/node/install.h"
#include "cli/node/slurm_conf.h"
#include "common/cgroup/features.h"
#include "common/settings/settings.h"

/* A node holds no pointers, so that a thread can work on a copy of it. */
struct node {
	/* Slurm's NodeName, and the short host name. */
	char name[256];
	char host[256];
	struct text conf_path; /* of slurm.conf */
	/* Why node_read_conf() or node_read_settings() has failed. */
	struct text problem;
	/* node_read_conf() fills in these two. */
	bool has_conf;
	struct conf conf;
	/* node_read_settings() fills in the rest. */
	bool has_install;
	bool has_settings;
	struct install install;
	struct settings settings;
	struct text event_log; /* "" if it is off */
};

/* What slurmd is running with, which may differ from what its files say. */
struct running {
	bool has_slurmd;
	/*
	 * Whether the fields below could be read. That takes root, and a view
	 * into slurmd's pid namespace.
	 */
	bool is_known;
	bool has_proctrack;
	bool has_task;
	/* True if a loaded plugin's file has since been removed or replaced. */
	bool is_replaced;
	bool has_janitor;
};

/* A node of which nothing has been read yet. The caller frees it. */
struct node *node_create(const struct options *options);

/*
 * Read slurm.conf and cgroup.conf. This gives up after COMMAND_READ_MS. Returns
 * 0, or -EIO with the cause in node->problem.
 */
int node_read_conf(struct node *node);

/*
 * Inspect the installation and read cgroup2x.conf, with the same time limit and
 * result. Call node_read_conf() first. If this times out, its thread may be
 * stuck in dlopen() with the loader's lock held. No other thread can then be
 * started.
 */
int node_read_settings(struct node *node);

/*
 * Where the cgroups are mounted, PluginDir, where Slurm's cgroups are, and
 * SlurmdSpoolDir. A default applies if a key is not set or has not been read.
 * After a failed node_read_conf(), some keys may have been read. node_layout()
 * may search all of /proc for slurmd.
 */
const char *node_mount(const struct node *node);
const char *node_plugin_dirs(const struct node *node);
struct layout node_layout(const struct node *node);
struct text node_spool_dir(const struct node *node);

/*
 * Whether this node's slurmd runs. *pid is its pid, or 0 if none runs or if it
 * is in a pid namespace that we cannot see into. A slurmd in another pid
 * namespace is found only by the lock on its pid file.
 */
bool node_find_slurmd(const struct node *node, pid_t *pid);

/* Find out which of our plugins slurmd has loaded, and if it has a janitor. */
struct running node_inspect_slurmd(const struct node *node);

/*
 * Whether the kernel offers this process the feature. If the feature is a
 * privilege, it also counts as missing once a daemon has found itself without
 * that privilege.
 */
bool node_has_feature(const struct node *node, enum feature feature);

/*
 * Whether Slurm is of this RELEASE() or a later one. If the installed release
 * is not known, the one that we were built for stands in.
 */
bool node_is_since(const struct node *node, uint32_t release);

#endif
