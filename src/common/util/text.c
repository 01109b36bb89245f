/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Building lines of text, and making users' text safe to put in one. */
#include "common/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void text_vadd(struct text *text, const char *format, va_list args)
{
	size_t space = sizeof(text->str) - text->length;
	int added = vsnprintf(text->str + text->length, space, format, args);

	if (added > 0)
		text->length += MIN((size_t)added, space - 1);
}

void text_add(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_vadd(text, format, args);
	va_end(args);
}

void text_copy(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memmove(to, from, length);
	to[length] = '\0';
}

/*
 * Whether a character beyond ASCII is safe to show. Controls, surrogates, line
 * breaks, zero-width characters and changes of direction are not.
 */
static bool is_harmless(uint32_t code)
{
	static const struct {
		uint32_t first;
		uint32_t last;
	} harmful[] = {
		{ 0x0000, 0x009f }, /* controls */
		{ 0x061c, 0x061c }, /* a direction mark */
		{ 0x200b, 0x200f }, /* zero-width characters, direction marks */
		{ 0x2028, 0x202e }, /* line breaks, changes of direction */
		{ 0x2066, 0x2069 }, /* more changes of direction */
		{ 0xd800, 0xdfff }, /* surrogates */
		{ 0xfeff, 0xfeff }, /* the byte-order mark */
	};

	for (size_t i = 0; i < COUNT_OF(harmful); i++)
		if (code >= harmful[i].first && code <= harmful[i].last)
			return false;
	return code <= 0x10ffff;
}

/*
 * The length in bytes of the character at "from", or 0 if its first byte must
 * be escaped. left is how many bytes there are. Invalid UTF-8 is escaped.
 */
static size_t plain_length(const unsigned char *from, size_t left)
{
	/* The least code for each length. A smaller one is an overlong form. */
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length;
	uint32_t code;

	if (*from < ' ')
		return 0;
	if (*from < 0x80)
		return strchr("\\\"'|\x7f", *from) ? 0 : 1;
	if (*from < 0xc0 || *from >= 0xf8)
		return 0;
	if (*from < 0xe0)
		length = 2;
	else if (*from < 0xf0)
		length = 3;
	else
		length = 4;
	if (length > left)
		return 0;
	code = *from & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((from[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (from[i] & 0x3fU);
	}
	return code >= smallest[length] && is_harmless(code) ? length : 0;
}

void text_clean(char *to, size_t size, const char *from, size_t length)
{
	const unsigned char *bytes = (const unsigned char *)from;
	size_t used = 0;

	for (size_t i = 0; i < length;) {
		size_t plain = plain_length(bytes + i, length - i);
		size_t needed = plain ? plain : 4;

		if (used + needed >= size)
			break;
		if (plain)
			memcpy(to + used, bytes + i, plain);
		else
			snprintf(to + used, needed + 1, "\\x%02x", bytes[i]);
		used += needed;
		i += plain ? plain : 1;
	}
	to[used] = '\0';
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return text && !strncmp(text, prefix, length) ? text + length : NULL;
}

bool text_starts(const char *text, const char *prefix)
{
	return text_after(text, prefix) != NULL;
}

const char *text_last(const char *text, const char *needle)
{
	const char *last = NULL;

	for (const char *at = text; (at = strstr(at, needle)); at++)
		last = at;
	return last;
}

const char *text_number(const char *text, int base, uint64_t *value)
{
	char *end = NULL;
	uint64_t number;

	if (!text || !isxdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	number = strtoull(text, &end, base);
	if (errno || end == text)
		return NULL;
	*value = number;
	return end;
}

const char *text_pid(const char *text, pid_t *pid)
{
	uint64_t number = 0;
	const char *end = text_number(text, 10, &number);

	if (!end || !number || number > INT_MAX)
		return NULL;
	*pid = (pid_t)number;
	return end;
}

struct word size_word(uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double value = (double)bytes / 1024;
	struct word word;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < COUNT_OF(units); unit++)
		value /= 1024;
	if (bytes < 1024)
		snprintf(word.str, sizeof(word.str), "%" PRIu64 " B", bytes);
	else
		snprintf(word.str, sizeof(word.str), "%.1f %s", value,
			 units[unit]);
	return word;
}

struct word span_word(int64_t span_ms)
{
	struct word word;

	snprintf(word.str, sizeof(word.str), "%.*f s", span_ms % 1000 ? 1 : 0,
		 (double)span_ms / 1000);
	return word;
}

struct word count_word(uint64_t count, const char *one, const char *many)
{
	struct word word;

	snprintf(word.str, sizeof(word.str), "%" PRIu64 " %s", count,
		 count == 1 ? one : many);
	return word;
}

struct word error_word(int rc)
{
	struct word word;

	text_copy(word.str, sizeof(word.str),
		  strerror_r(-rc, word.str, sizeof(word.str)));
	return word;
}

struct word local_time_word(int64_t time_ms)
{
	time_t seconds = time_ms / 1000;
	struct word word = { "" };
	struct tm tm;

	if (localtime_r(&seconds, &tm))
		strftime(word.str, sizeof(word.str), "%FT%T", &tm);
	return word;
}

struct word utc_time_word(int64_t time_ms)
{
	time_t seconds = time_ms / 1000;
	struct word word = { "" };
	size_t length = 0;
	struct tm tm;

	if (gmtime_r(&seconds, &tm))
		length = strftime(word.str, sizeof(word.str), "%FT%T", &tm);
	snprintf(word.str + length, sizeof(word.str) - length, ".%03dZ",
		 abs((int)(time_ms % 1000)));
	return word;
}
