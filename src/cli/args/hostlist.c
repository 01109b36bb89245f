/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of nodes in Slurm's notation, such as n[01-40,50],gpu1. */
#include "cli/args/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/util/must.h"

#define DIGITS "0123456789"
/* At most this many digits count as a node's number, to fit in 64 bits. */
#define DIGITS_MAX 18
#define BRACKETS_MAX 4

struct range {
	uint64_t first;
	uint64_t last;
	/* How many digits first was written with, leading zeros included. */
	int width;
};

/*
 * Read a range such as "01-40" or "50". at points to the bracket or the comma
 * before it. Returns the comma or the bracket after it, or NULL if it is bad.
 */
static const char *parse_range(const char *at, struct range *range)
{
	range->width = (int)strspn(++at, DIGITS);
	at = text_number(at, 10, &range->first);
	range->last = range->first;
	if (text_starts(at, "-"))
		at = text_number(at + 1, 10, &range->last);
	return at && range->first <= range->last && (*at == ',' || *at == ']') ?
		       at :
		       NULL;
}

/* at points to a "[". Returns its "]", or NULL if a range in between is bad. */
static const char *brackets_end(const char *at)
{
	struct range range;

	do
		at = parse_range(at, &range);
	while (at && *at == ',');
	return at;
}

/* How many digits a number has when it is padded with zeros to this width. */
static int padded_width(uint64_t number, int width)
{
	return snprintf(NULL, 0, "%0*" PRIu64, width, number);
}

/* Where the list's first item ends, or NULL if it is not well made. */
static const char *item_end(const char *at)
{
	int brackets = 0;

	for (; *at && *at != ','; at++) {
		if (*at == ']' || isspace((unsigned char)*at))
			return NULL;
		if (*at != '[')
			continue;
		at = brackets_end(at);
		if (!at || ++brackets > BRACKETS_MAX)
			return NULL;
	}
	return at;
}

bool hostlist_is_valid(const char *list)
{
	while ((list = item_end(list)) && *list)
		list++;
	return list;
}

/*
 * Whether the first length digits are in one of the ranges that open at "at".
 * Leading zeros count: "07" is in [01-10], and "7" is not.
 */
static bool ranges_contain(const char *at, const char *digits, int length)
{
	struct range range;
	struct word word;
	uint64_t number = 0;

	text_copy(word.str, (size_t)length + 1, digits);
	text_number(word.str, 10, &number);
	while (*at != ']' && (at = parse_range(at, &range)))
		if (number >= range.first && number <= range.last &&
		    padded_width(number, range.width) == length)
			return true;
	return false;
}

/*
 * Whether the first item of a list, such as "r[1-2]n[01-40]", names the node.
 */
/* NOLINTNEXTLINE(misc-no-recursion): BRACKETS_MAX bounds the depth */
static bool item_matches(const char *item, const char *node)
{
	for (; *item && *item != ',' && *item != '['; item++)
		if (*item != *node++)
			return false;
	if (*item != '[')
		return !*node;
	for (int length = (int)MIN(strspn(node, DIGITS), DIGITS_MAX); length;
	     length--)
		if (ranges_contain(item, node, length) &&
		    item_matches(strchr(item, ']') + 1, node + length))
			return true;
	return false;
}

bool hostlist_has(const char *list, const char *node)
{
	while (*node && *(list += strspn(list, ","))) {
		if (item_matches(list, node))
			return true;
		list = item_end(list);
	}
	return false;
}

void hostlist_add(struct json_object *nodes, const char *node)
{
	const char *end = node;

	while (isalnum((unsigned char)*end) || (*end && strchr("._-", *end)))
		end++;
	if (*node && !*end && strcasecmp(node, "ALL") != 0)
		field_set_flag(nodes, node, true);
}

/* A node's name, split into a stem and the number that it ends in. */
struct host {
	const char *name;
	int stem_length;
	int width; /* how many digits the number has, or 0 if there is none */
	uint64_t number;
};

static struct host split(const char *name)
{
	struct host host = { .name = name, .stem_length = (int)strlen(name) };

	while (host.stem_length && host.width < DIGITS_MAX &&
	       isdigit((unsigned char)name[host.stem_length - 1])) {
		host.stem_length--;
		host.width++;
	}
	text_number(name + host.stem_length, 10, &host.number);
	return host;
}

static int by_stem(const struct host *a, const struct host *b)
{
	int order = strncmp(a->name, b->name,
			    (size_t)MIN(a->stem_length, b->stem_length));

	return order ? order : a->stem_length - b->stem_length;
}

static int by_name(const void *left, const void *right)
{
	const struct host *a = left;
	const struct host *b = right;

	if (by_stem(a, b))
		return by_stem(a, b);
	return a->width != b->width ? a->width - b->width :
				      strcmp(a->name, b->name);
}

static bool can_share_brackets(const struct host *a, const struct host *b)
{
	return a->width && b->width && !by_stem(a, b);
}

/* Whether b continues a's range. n10 follows n9 and n09, but n010 does not. */
static bool is_next(const struct host *a, const struct host *b)
{
	return can_share_brackets(a, b) && b->number == a->number + 1 &&
	       padded_width(b->number, a->width) == b->width;
}

/* Print one node's part of the list. A node inside a range prints nothing. */
static void print_host(FILE *stream, const struct host *host,
		       const struct host *before, const struct host *after)
{
	const bool opens = !can_share_brackets(before, host);
	const bool closes = !can_share_brackets(host, after);

	if (is_next(before, host) && is_next(host, after))
		return;
	if (before->name)
		fputc(is_next(before, host) ? '-' : ',', stream);
	if (opens)
		fprintf(stream, "%.*s%s", host->stem_length, host->name,
			closes ? "" : "[");
	fprintf(stream, "%s%s", host->name + host->stem_length,
		closes && !opens ? "]" : "");
}

char *hostlist_format(struct json_object *nodes)
{
	/* A blank entry at each end gives every node two neighbours. */
	scoped_free struct host *hosts = must(calloc(
		(size_t)json_object_object_length(nodes) + 2, sizeof(*hosts)));
	struct json_object_iter at;
	size_t count = 0;
	char *list = NULL;
	size_t size = 0;
	FILE *stream = must(open_memstream(&list, &size));

	json_object_object_foreachC (nodes, at)
		hosts[++count] = split(at.key);
	qsort(hosts + 1, count, sizeof(*hosts), by_name);
	for (size_t i = 1; i <= count; i++)
		print_host(stream, &hosts[i], &hosts[i - 1], &hosts[i + 1]);
	if (ferror(stream) || fclose(stream))
		exit_for_memory();
	return must(list);
}
