/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading a time of day. */
#include "cli/parse_time.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "common/util/clock.h"

#define AGE_MAX UINT32_MAX

/* strptime() alone would allow fewer digits, and blanks before them. */
static bool take(const char **text, const char *format, size_t length,
		 struct tm *tm)
{
	const char *end = strptime(*text, format, tm);

	if (end != *text + length || memchr(*text, ' ', length))
		return false;
	*text = end;
	return true;
}

/* timegm() makes a 30th of February a day in March. */
static bool is_real_day(struct tm day)
{
	int month = day.tm_mon;

	return timegm(&day) >= 0 && day.tm_mon == month;
}

static int64_t take_fraction_ms(const char **text)
{
	int64_t fraction_ms = 0;

	if (**text != '.')
		return 0;
	for (int64_t unit = 100; isdigit((unsigned char)*++*text); unit /= 10)
		fraction_ms += unit * (**text - '0');
	return fraction_ms;
}

bool parse_date(const char *text, int64_t *time_ms)
{
	struct tm tm = { .tm_isdst = -1 };
	struct tm zone = { 0 };
	int64_t fraction_ms = 0;
	bool is_local;

	if (!take(&text, "%F", 10, &tm) || !is_real_day(tm))
		return false;
	if (*text == 'T' || *text == ' ') {
		text++;
		if (!take(&text, "%R", 5, &tm))
			return false;
		if (take(&text, ":%S", 3, &tm))
			fraction_ms = take_fraction_ms(&text);
	}
	is_local = !*text;
	if (!is_local && !take(&text, "%z", strlen(text), &zone))
		return false;
	*time_ms = (is_local ? mktime(&tm) : timegm(&tm) - zone.tm_gmtoff) *
			   SECOND_MS +
		   fraction_ms;
	return true;
}

static bool parse_age(const char *text, int64_t now_ms, int64_t *time_ms)
{
	static const struct {
		const char *name;
		int64_t seconds;
	} units[] = { { "seconds", 1 },
		      { "minutes", 60 },
		      { "hours", 3600 },
		      { "days", 86400 },
		      { "weeks", 604800 } };
	uint64_t count = 0;
	const char *unit = text_number(text, 10, &count);

	if (!unit || !*unit || count > AGE_MAX)
		return false;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (text_starts(units[i].name, unit)) {
			int64_t age_s = (int64_t)count * units[i].seconds;

			*time_ms = MAX(now_ms - age_s * SECOND_MS, 0);
			return true;
		}
	}
	return false;
}

static bool midnight(int64_t now_ms, int days_ago, int64_t *time_ms)
{
	time_t now = now_ms / SECOND_MS;
	struct tm today;
	struct tm day = { .tm_isdst = -1 };

	if (!localtime_r(&now, &today))
		return false;
	day.tm_year = today.tm_year;
	day.tm_mon = today.tm_mon;
	day.tm_mday = today.tm_mday - days_ago;
	*time_ms = mktime(&day) * SECOND_MS;
	return true;
}

bool parse_time(const char *text, int64_t now_ms, int64_t *time_ms)
{
	const char *age = text_after(text, "now-");

	if (!strcmp(text, "now"))
		return parse_age("0s", now_ms, time_ms);
	if (!strcmp(text, "today"))
		return midnight(now_ms, 0, time_ms);
	if (!strcmp(text, "yesterday"))
		return midnight(now_ms, 1, time_ms);
	return parse_age(age ? age : text, now_ms, time_ms) ||
	       parse_date(text, time_ms);
}
