/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a time of day, as milliseconds since the epoch. */
#ifndef CGROUP2X_CLI_PARSE_TIME_H
#define CGROUP2X_CLI_PARSE_TIME_H

#include "common/util/text.h"

#define TIME_FORMS \
	"YYYY-MM-DD[THH:MM[:SS]][Z], today, yesterday, or an age such as 7d"

/* YYYY-MM-DD[THH:MM[:SS[.fff]]], in local time unless Z or +HH:MM follows. */
bool parse_date(const char *text, int64_t *time_ms);

/* A date, or a time that is relative to now_ms: "7d", "now-2hours", "today". */
bool parse_time(const char *text, int64_t now_ms, int64_t *time_ms);

#endif
