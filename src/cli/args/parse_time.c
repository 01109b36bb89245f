/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading times. Each take_*() function reads from the start of *text, and
 * moves *text on only if it succeeds.
 */
#include "cli/args/parse_time.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "common/util/clock.h"

#define AGE_MAX UINT32_MAX

/*
 * Take exactly length bytes in a format of strptime(). By itself, strptime()
 * would allow fewer digits, and blanks before them.
 */
static bool take_format(const char **text, const char *format, size_t length,
			struct tm *tm)
{
	const char *end = strptime(*text, format, tm);

	if (end != *text + length || memchr(*text, ' ', length))
		return false;
	*text = end;
	return true;
}

/*
 * timegm() turns a day such as 30 February into one of the next month, which
 * gives it away. A day before 1970 is refused too.
 */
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
	(*text)++;
	for (int64_t unit = 100; isdigit((unsigned char)**text); unit /= 10) {
		fraction_ms += unit * (**text - '0');
		(*text)++;
	}
	return fraction_ms;
}

bool parse_date(const char *text, int64_t *time_ms)
{
	struct tm tm = { .tm_isdst = -1 };
	struct tm zone = { 0 };
	int64_t fraction_ms = 0;
	time_t seconds;

	if (!take_format(&text, "%F", 10, &tm) || !is_real_day(tm))
		return false;
	if (*text == 'T' || *text == ' ') {
		text++;
		if (!take_format(&text, "%R", 5, &tm))
			return false;
		if (take_format(&text, ":%S", 3, &tm))
			fraction_ms = take_fraction_ms(&text);
	}
	if (!*text)
		seconds = mktime(&tm);
	else if (take_format(&text, "%z", strlen(text), &zone))
		seconds = timegm(&tm) - zone.tm_gmtoff;
	else
		return false;
	*time_ms = seconds * SECOND_MS + fraction_ms;
	return true;
}

/* Read "90m" or "2 hours". Unless needs_unit, a bare number is in seconds. */
static bool parse_span(const char *text, bool needs_unit, int64_t *span_ms)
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
	const char *unit = text_number(text + strspn(text, " "), 10, &count);

	if (!unit || count > AGE_MAX)
		return false;
	unit += strspn(unit, " ");
	if (needs_unit && !*unit)
		return false;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		/* An empty unit matches the first entry: seconds. */
		if (!strncasecmp(units[i].name, unit, strlen(unit))) {
			*span_ms =
				(int64_t)count * units[i].seconds * SECOND_MS;
			return true;
		}
	}
	return false;
}

static bool take_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

/* Take a separator, which may be "", and a number of least to most digits. */
static bool take_digits(const char **text, const char *separator, int least,
			int most, int *value)
{
	const char *digits = text_after(*text, separator);
	int number = 0;
	int count = 0;

	while (digits && count < most && isdigit((unsigned char)digits[count]))
		number = 10 * number + digits[count++] - '0';
	if (count < least)
		return false;
	*text = digits + count;
	*value = number;
	return true;
}

/* HH:MM[:SS][AM|PM], or an hour that Slurm has a name for. */
static bool take_clock(const char **text, struct tm *clock)
{
	static const char *const names[] = {
		[0] = "midnight", [11] = "elevenses", [12] = "noon",
		[15] = "fika",	  [16] = "teatime",
	};
	const char *at = *text;
	struct tm tm = { 0 };
	bool is_pm;

	for (size_t hour = 0; hour < COUNT_OF(names); hour++) {
		if (names[hour] && take_word(text, names[hour])) {
			*clock = (struct tm){ .tm_hour = (int)hour };
			return true;
		}
	}
	if (!take_digits(&at, "", 1, 2, &tm.tm_hour) ||
	    !take_digits(&at, ":", 2, 2, &tm.tm_min))
		return false;
	take_digits(&at, ":", 2, 2, &tm.tm_sec);
	at += strspn(at, " ");
	is_pm = take_word(&at, "pm");
	if (is_pm || take_word(&at, "am")) {
		if (tm.tm_hour > 12)
			return false;
		tm.tm_hour = tm.tm_hour % 12 + (is_pm ? 12 : 0);
	}
	if (tm.tm_hour > 23 || tm.tm_min > 59 || tm.tm_sec > 59)
		return false;
	*text = at;
	*clock = tm;
	return true;
}

/*
 * Take YYYY-MM-DD, or MM/DD[/YY] with slashes, dots or nothing in between. day
 * must hold today's date, from which a missing year is worked out.
 */
static bool take_numeric_day(const char **text, struct tm *day)
{
	const char *at = *text;
	struct tm tm = { 0 };
	int month = 0;
	int year = 0;

	if (take_digits(&at, "", 4, 4, &year) &&
	    take_digits(&at, "-", 2, 2, &month) &&
	    take_digits(&at, "-", 1, 2, &tm.tm_mday)) {
		tm.tm_year = year - 1900;
	} else {
		const char *separator;

		at = *text;
		if (!take_digits(&at, "", 1, 2, &month))
			return false;
		separator = *at == '/' ? "/" : *at == '.' ? "." : "";
		if (!take_digits(&at, separator, 1, 2, &tm.tm_mday))
			return false;
		/* To sacct, a month that is still to come is last year's. */
		if (take_digits(&at, separator, 2, 2, &year))
			tm.tm_year = year + 100;
		else if (month - 1 > day->tm_mon)
			tm.tm_year = day->tm_year - 1;
		else
			tm.tm_year = day->tm_year;
	}
	tm.tm_mon = month - 1;
	if (!is_real_day(tm))
		return false;
	*text = at;
	*day = tm;
	return true;
}

/* Take a day by its name or its date. day must hold today's date. */
static bool take_day(const char **text, struct tm *day)
{
	static const char *const names[] = { "yesterday", "today", "tomorrow" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (take_word(text, names[i])) {
			day->tm_mday += (int)i - 1;
			return true;
		}
	}
	return take_numeric_day(text, day);
}

/*
 * Read a day, a time of day, or both in either order. The defaults are today
 * and midnight.
 */
static bool parse_local(const char *text, int64_t now_ms, int64_t *time_ms)
{
	time_t now = now_ms / SECOND_MS;
	struct tm clock = { 0 };
	bool has_clock = false;
	bool has_day = false;
	struct tm day;

	if (!localtime_r(&now, &day))
		return false;
	while (*text) {
		if (!has_clock && take_clock(&text, &clock))
			has_clock = true;
		else if (!has_day && take_day(&text, &day))
			has_day = true;
		else if (has_day != has_clock && strchr(" -T", *text) &&
			 text[1])
			text++;
		else
			return false;
	}
	clock.tm_year = day.tm_year;
	clock.tm_mon = day.tm_mon;
	clock.tm_mday = day.tm_mday;
	clock.tm_isdst = -1;
	*time_ms = mktime(&clock) * SECOND_MS;
	return has_day || has_clock;
}

/* Read what follows "now": nothing, or an offset such as "-2hours". */
static bool parse_offset(const char *text, int64_t *offset_ms)
{
	text += strspn(text, " ");
	*offset_ms = 0;
	if (!*text)
		return true;
	if (!strchr("+-", *text) || !parse_span(text + 1, false, offset_ms))
		return false;
	if (*text == '-')
		*offset_ms = -*offset_ms;
	return true;
}

static bool parse_epoch(const char *text, int64_t *time_ms)
{
	uint64_t seconds = 0;
	const char *end = text_number(text, 10, &seconds);

	if (!end || *end || seconds > AGE_MAX)
		return false;
	*time_ms = (int64_t)seconds * SECOND_MS;
	return true;
}

bool parse_time(const char *text, int64_t now_ms, int64_t *time_ms)
{
	int64_t span_ms = 0;

	if (take_word(&text, "uts"))
		return parse_epoch(text, time_ms);
	if (take_word(&text, "now")) {
		if (!parse_offset(text, &span_ms))
			return false;
		*time_ms = MAX(now_ms + span_ms, 0);
		return true;
	}
	if (parse_span(text, true, &span_ms)) {
		*time_ms = MAX(now_ms - span_ms, 0);
		return true;
	}
	return parse_date(text, time_ms) || parse_local(text, now_ms, time_ms);
}
