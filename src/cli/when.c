/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times of day. */
#include "cli/when.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/util/clock.h"

#define AGE_MAX UINT32_MAX

/* Take a separator out of the given ones, if any, and exactly count digits. */
static bool take(const char **text, const char *separators, int count,
		 int *value)
{
	const char *at = *text;
	int number = 0;

	if (*separators && (!*at || !strchr(separators, *at++)))
		return false;
	for (; count; count--, at++) {
		if (!isdigit((unsigned char)*at))
			return false;
		number = 10 * number + (*at - '0');
	}
	*text = at;
	*value = number;
	return true;
}

static bool is_real(const struct tm *tm)
{
	static const int days[] = { 31, 28, 31, 30, 31, 30,
				    31, 31, 30, 31, 30, 31 };
	int year = tm->tm_year + 1900;
	bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return year >= 1970 && tm->tm_mon >= 0 && tm->tm_mon < 12 &&
	       tm->tm_mday >= 1 &&
	       tm->tm_mday <= days[tm->tm_mon] + (leap && tm->tm_mon == 1) &&
	       tm->tm_hour < 24 && tm->tm_min < 60 && tm->tm_sec <= 60;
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

static bool parse_offset(const char *text, int64_t *offset_s)
{
	int sign = *text == '-' ? -1 : 1;
	int hours = 0;
	int minutes = 0;

	if (strcmp(text, "Z") != 0 &&
	    (!take(&text, "+-", 2, &hours) || !take(&text, ":", 2, &minutes) ||
	     *text || hours > 23 || minutes > 59))
		return false;
	*offset_s = (int64_t)sign * (hours * 60 + minutes) * 60;
	return true;
}

bool when_parse_date(const char *text, int64_t *time_ms)
{
	struct tm tm = { .tm_isdst = -1 };
	int64_t fraction_ms = 0;
	int64_t offset_s = 0;

	if (!take(&text, "", 4, &tm.tm_year) ||
	    !take(&text, "-", 2, &tm.tm_mon) ||
	    !take(&text, "-", 2, &tm.tm_mday))
		return false;
	if (take(&text, "T ", 2, &tm.tm_hour)) {
		if (!take(&text, ":", 2, &tm.tm_min))
			return false;
		if (take(&text, ":", 2, &tm.tm_sec))
			fraction_ms = take_fraction_ms(&text);
	}
	tm.tm_year -= 1900;
	tm.tm_mon--;
	if (!is_real(&tm) || (*text && !parse_offset(text, &offset_s)))
		return false;
	*time_ms = (*text ? timegm(&tm) - offset_s : mktime(&tm)) * SECOND_MS +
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

bool when_parse(const char *text, int64_t now_ms, int64_t *time_ms)
{
	const char *age = text_after(text, "now-");

	if (!strcmp(text, "now"))
		return parse_age("0s", now_ms, time_ms);
	if (!strcmp(text, "today"))
		return midnight(now_ms, 0, time_ms);
	if (!strcmp(text, "yesterday"))
		return midnight(now_ms, 1, time_ms);
	return parse_age(age ? age : text, now_ms, time_ms) ||
	       when_parse_date(text, time_ms);
}

struct word when_local_word(int64_t time_ms)
{
	time_t seconds = time_ms / SECOND_MS;
	struct word word = { "" };
	struct tm tm;

	if (localtime_r(&seconds, &tm))
		strftime(word.str, sizeof(word.str), "%FT%T", &tm);
	return word;
}

struct word when_utc_word(int64_t time_ms)
{
	time_t seconds = time_ms / SECOND_MS;
	struct word word = { "" };
	size_t length = 0;
	struct tm tm;

	if (gmtime_r(&seconds, &tm))
		length = strftime(word.str, sizeof(word.str), "%FT%T", &tm);
	snprintf(word.str + length, sizeof(word.str) - length, ".%03dZ",
		 abs((int)(time_ms % SECOND_MS)));
	return word;
}
