/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where settings come from: LaunchParameters, and then cgroup2x.conf. */
#ifndef CGROUP2X_SETTINGS_SETTINGS_FILE_H
#define CGROUP2X_SETTINGS_SETTINGS_FILE_H

#include "common/settings/settings.h"

#define SETTINGS_FILE "cgroup2x.conf"
#define SETTINGS_PARAMETER_PREFIX "cgroup2x."

/*
 * The defaults, and both sources over them. The file need not exist. On failure
 * problem names the cause, and the result is the defaults with Enforce=no.
 */
int settings_load(struct settings *settings, const char *parameters,
		  const char *path, struct text *problem);

#endif
