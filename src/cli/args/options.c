/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line. */
#include "cli/args/options.h"

#include <getopt.h>
#include <string.h>

#include "cli/args/hostlist.h"
#include "cli/args/parse_time.h"
#include "cli/print/output.h"
#include "common/util/clock.h"

#define TOP_ROWS 10
#define SHORT_OPTIONS ":A:E:f:hN:o:p:S:u:vVw:"

/* Every option is known by a letter, even if it has no short form. */
static const struct option long_options[] = {
	{ "account", required_argument, NULL, 'A' },
	{ "config", required_argument, NULL, 'f' },
	{ "drain", no_argument, NULL, 'd' },
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, 'j' },
	{ "node", required_argument, NULL, 'N' },
	{ "nodelist", required_argument, NULL, 'w' },
	{ "output", required_argument, NULL, 'o' },
	{ "partition", required_argument, NULL, 'p' },
	{ "reservation", required_argument, NULL, 'r' },
	{ "since", required_argument, NULL, 'S' },
	{ "strict", no_argument, NULL, 's' },
	{ "top", required_argument, NULL, 't' },
	{ "until", required_argument, NULL, 'E' },
	{ "user", required_argument, NULL, 'u' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static const char *name_of(int letter)
{
	const struct option *option = long_options;

	while (option->name && option->val != letter)
		option++;
	return option->name ? option->name : "";
}

static int take_time(int letter, const char *value, int64_t *time_ms)
{
	if (parse_time(value, clock_wall_ms(), time_ms))
		return 0;
	complain("--%s cannot be \"%s\"; it takes " TIME_FORMS, name_of(letter),
		 value);
	return -EINVAL;
}

static int take_top(const char *value, size_t *top)
{
	uint64_t number = 0;
	const char *end = text_number(value, 10, &number);

	if (!end || *end) {
		complain("--top cannot be \"%s\"; it takes a whole number",
			 value);
		return -EINVAL;
	}
	/* "--top 0" means all rows. */
	*top = number ? (size_t)number : SIZE_MAX;
	return 0;
}

static int take_nodes(const char *value, struct selection *selection)
{
	selection->nodes = value;
	if (hostlist_is_valid(value))
		return 0;
	complain("--nodelist cannot be \"%s\"; it takes names and ranges, as "
		 "in n[01-40],gpu1",
		 value);
	return -EINVAL;
}

/* Store an option whose value, if it has one, needs no checking. */
static void set_option(struct options *options, int letter, const char *value)
{
	if (letter == 'u')
		options->selection.users = value;
	else if (letter == 'f')
		options->config = value;
	else if (letter == 'N')
		options->node = value;
	else if (letter == 'o')
		options->output = value;
	else if (letter == 'A')
		options->account = value;
	else if (letter == 'p')
		options->partition = value;
	else if (letter == 'r')
		options->reservation = value;
	else if (letter == 'd')
		options->drain = true;
	else if (letter == 'v')
		options->verbose = true;
	else if (letter == 'j')
		options->json = true;
	else if (letter == 's')
		options->strict = true;
	else if (letter == 'h')
		options->help = true;
	else if (letter == 'V')
		options->version = true;
}

static int take_option(struct options *options, int letter, const char *value)
{
	if (!strchr(options->given, letter))
		options->given[strlen(options->given)] = (char)letter;
	switch (letter) {
	case 'S':
		return take_time(letter, value, &options->selection.since_ms);
	case 'E':
		return take_time(letter, value, &options->selection.until_ms);
	case 't':
		return take_top(value, &options->top);
	case 'w':
		return take_nodes(value, &options->selection);
	default:
		set_option(options, letter, value);
		return 0;
	}
}

/*
 * Complain of a bad option. letter is what getopt_long() returned: ':' for a
 * missing value, '?' for an unknown option, or else an option whose value is
 * empty. word is the argument that getopt_long() has just finished, or "" if it
 * is still inside a cluster such as -jv.
 */
static int refuse(int letter, const char *word)
{
	if (letter == ':')
		complain("--%s needs a value", name_of(optopt));
	else if (letter != '?')
		complain("--%s cannot be empty", name_of(letter));
	else if (optopt && !text_starts(word, "--"))
		complain("unknown option -%c; try --help", optopt);
	else if (optopt)
		complain("--%s takes no value", name_of(optopt));
	else
		complain("unknown option %s; try --help", word);
	return -EINVAL;
}

int options_parse(struct options *options, int argc, char **argv)
{
	int last_index = optind;
	int letter;

	*options = (struct options){ .selection = { .since_ms = INT64_MIN,
						    .until_ms = NEVER_MS },
				     .top = TOP_ROWS };
	while ((letter = getopt_long(argc, argv, SHORT_OPTIONS, long_options,
				     NULL)) != -1) {
		const char *word = optind > last_index ? argv[optind - 1] : "";

		last_index = optind;
		if (letter == '?' || letter == ':' || (optarg && !*optarg))
			return refuse(letter, word);
		if (take_option(options, letter, optarg) < 0)
			return -EINVAL;
	}
	options->operands = argv + optind;
	if (options->selection.since_ms <= options->selection.until_ms)
		return 0;
	complain("--since is later than --until");
	return -EINVAL;
}

int options_restrict(const struct options *options, const char *command,
		     const char *letters)
{
	/* The first option that was given and is not in letters. */
	char stray = options->given[strspn(options->given, letters)];

	if (!stray)
		return 0;
	complain("%s does not take --%s", command, name_of(stray));
	return -EINVAL;
}
