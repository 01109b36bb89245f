/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading the times in records and on the command line. Each function stores
 * milliseconds since the epoch, or returns false if the text is no such time.
 */
#ifndef CGROUP2X_CLI_ARGS_PARSE_TIME_H
#define CGROUP2X_CLI_ARGS_PARSE_TIME_H

#include "common/util/text.h"

#define TIME_FORMS \
	"YYYY-MM-DD[THH:MM[:SS]][Z], an age such as 7d, or a time of sacct's"

/*
 * Read YYYY-MM-DD[THH:MM[:SS[.fff]]], in local time unless Z or an offset such
 * as +01:30 follows.
 */
bool parse_date(const char *text, int64_t *time_ms);

/*
 * Read what parse_date() does, what sacct takes for --starttime, "yesterday",
 * or an age such as "7d". Relative times count from now_ms.
 */
bool parse_time(const char *text, int64_t now_ms, int64_t *time_ms);

#endif
