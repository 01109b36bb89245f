/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stand-in for Slurm's s_p_parse_line(), as a settings_splitter_t. */
#ifndef CGROUP2X_UNIT_SPLITTER_H
#define CGROUP2X_UNIT_SPLITTER_H

/*
 * Takes Key=Value or Key="Value" for as long as it knows the key, with blanks
 * allowed around the sign. The last value of a key wins.
 */
const char *fake_split(const char *line, char **values);

#endif
