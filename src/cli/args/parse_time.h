/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a time of day, as milliseconds since the epoch. */
#ifndef CGROUP2X_CLI_ARGS_PARSE_TIME_H
#define CGROUP2X_CLI_ARGS_PARSE_TIME_H

#include "common/util/text.h"

#define TIME_FORMS \
	"YYYY-MM-DD[THH:MM[:SS]][Z], an age such as 7d, or a time of sacct's"

/* YYYY-MM-DD[THH:MM[:SS[.fff]]], in local time unless Z or +HH:MM follows. */
bool parse_date(const char *text, int64_t *time_ms);

/* That, an age such as "7d", "yesterday", or what sacct --starttime takes. */
bool parse_time(const char *text, int64_t now_ms, int64_t *time_ms);

#endif
