/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Loading the site's settings. They come from two places: words of the form
 * cgroup2x.Key=Value in LaunchParameters of slurm.conf, and cgroup2x.conf.
 * Where both set a key, the file wins.
 */
#ifndef CGROUP2X_SETTINGS_SETTINGS_FILE_H
#define CGROUP2X_SETTINGS_SETTINGS_FILE_H

#include "common/settings/settings.h"

#define SETTINGS_FILE "cgroup2x.conf"
#define SETTINGS_PARAMETER_PREFIX "cgroup2x."

/*
 * Load the defaults, then parameters, and then the file at path. parameters is
 * the value of LaunchParameters, or NULL. The file need not exist.
 *
 * On failure, the cause is added to problem, and settings has the defaults with
 * Enforce=no.
 */
int settings_load(struct settings *settings, const char *parameters,
		  const char *path, struct text *problem);

#endif
