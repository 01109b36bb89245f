/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Slurm that is installed here, and our plugins beside it. */
#ifndef CGROUP2X_CLI_NODE_INSTALL_H
#define CGROUP2X_CLI_NODE_INSTALL_H

#include "common/util/text.h"

/* A release of Slurm as a number that can be compared: RELEASE(23, 11). */
#define RELEASE(year, month) ((uint32_t)(year) << 16 | (uint32_t)(month) << 8)

struct install {
	/* Slurm's release, such as "24.11.5", or "" if it is not known. */
	struct word release;
	/* Why the release is not known. */
	struct text problem;
	/* True if another user can change Slurm's library. It is not loaded. */
	bool is_unsafe;
	/* Whether the release is the one that we were built for. */
	bool is_ours;
	/* Whether each plugin's file is in PluginDir. */
	bool has_proctrack;
	bool has_task;
	/* 0, or the negative errno with which the janitor failed to start. */
	int janitor_rc;
	/* The first line that the janitor printed, which names its build. */
	char janitor_build[128];
};

/*
 * Fill in install. plugin_dirs is PluginDir, a list with colons. Call this
 * before anything is printed: it forks a child that flushes stdout, and output
 * that was still buffered would end up in the child's answer. This runs the
 * janitor and loads Slurm's library, with no time limit.
 */
void install_inspect(struct install *install, const char *plugin_dirs);

/*
 * Turn "24.11.5" into a number like RELEASE()'s. Anything after the third
 * number is ignored. Returns 0 if the text does not start with three such
 * numbers.
 */
uint32_t install_release_number(const char *release);

#endif
