/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times of day, as milliseconds since the epoch. */
#ifndef CGROUP2X_CLI_WHEN_H
#define CGROUP2X_CLI_WHEN_H

#include "common/util/text.h"

#define WHEN_FORMS \
	"YYYY-MM-DD[THH:MM[:SS]][Z], today, yesterday, or an age such as 7d"

/* YYYY-MM-DD[THH:MM[:SS[.fff]]], in local time unless Z or +HH:MM follows. */
bool when_parse_date(const char *text, int64_t *time_ms);

/* That, or a time that is relative to now_ms: "7d", "now-2hours", "today". */
bool when_parse(const char *text, int64_t now_ms, int64_t *time_ms);

struct word when_local_word(int64_t time_ms); /* as Slurm prints it */
struct word when_utc_word(int64_t time_ms); /* as a record has it */

#endif
