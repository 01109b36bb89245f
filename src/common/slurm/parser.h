/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's configuration parser, as a settings_splitter_t. */
#ifndef CGROUP2X_SLURM_PARSER_H
#define CGROUP2X_SLURM_PARSER_H

/*
 * The parser is looked up by name when it is needed. In a daemon it is always
 * there; any other program must first load libslurmfull with RTLD_GLOBAL.
 */
const char *parser_split(const char *line, char **values);

#endif
