/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where settings come from: LaunchParameters, and then cgroup2x.conf. */
#ifndef CGROUP2X_SETTINGS_FILE_H
#define CGROUP2X_SETTINGS_FILE_H

#include "common/settings.h"

#define SETTINGS_FILE "cgroup2x.conf"
#define SETTINGS_PARAMETER_PREFIX "cgroup2x."

/*
 * Takes the Key=Value pairs at the start of a line. Each value goes into
 * values[setting], for the caller to free. Returns where it stopped, or NULL
 * if it could not run. Slurm's parser does this: see slurm/parser.h.
 */
typedef const char *settings_splitter_t(const char *line, char **values);

/*
 * Read a file, which need not exist. On failure problem names the file, the
 * line and the cause, and the settings are partly applied.
 */
int settings_read_file(struct settings *settings, const char *path,
		       settings_splitter_t *split, struct text *problem);

/* Read the cgroup2x.Key=Value words of LaunchParameters, which may be NULL. */
int settings_read_parameters(struct settings *settings, const char *parameters,
			     struct text *problem);

/*
 * The defaults, and both sources over them. On failure the result is the
 * defaults with Enforce=no.
 */
int settings_load(struct settings *settings, const char *parameters,
		  const char *path, settings_splitter_t *split,
		  struct text *problem);

#endif
