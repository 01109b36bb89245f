/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of --help. */
#ifndef CGROUP2X_CLI_HELP_H
#define CGROUP2X_CLI_HELP_H

/* Of that command, or of the program if there is no such command. */
void help_print(const char *command);

#endif
