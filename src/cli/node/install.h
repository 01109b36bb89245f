/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Slurm that is installed here, and our plugins beside it. */
#ifndef CGROUP2X_CLI_NODE_INSTALL_H
#define CGROUP2X_CLI_NODE_INSTALL_H

#include "common/util/text.h"

#define RELEASE(year, month) ((uint32_t)(year) << 16 | (uint32_t)(month) << 8)

struct install {
	struct word release; /* "24.11.5", or "" */
	struct text problem; /* why it is "" */
	bool is_unsafe; /* its library was not loaded: others can change it */
	bool is_ours; /* the release that we were built for */
	bool has_proctrack;
	bool has_task;
	int janitor_rc; /* of its start */
	char janitor_build[128]; /* the first line that it printed */
};

/*
 * Look in PluginDir, a list with colons. Call this before anything is printed,
 * since it forks.
 */
void install_inspect(struct install *install, const char *plugin_dirs);

/* A release as a number that compares with RELEASE(); 0 if it is none. */
uint32_t install_release_number(const char *release);

#endif
