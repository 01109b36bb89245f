/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cgroup2x command: see cgroup2x(8). */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/time_limit.h"
#include "common/janitor_protocol.h"

static const struct command {
	const char *name;
	command_t *run;
	const char *letters; /* of the options that it takes */
	bool looks_at_node; /* and so has a deadline */
	size_t operands; /* how many such a command takes at most */
} commands[] = {
	{ "check", check_run, "fNjsv", true, 0 },
	{ "selftest", selftest_run, "fNjwpArd", false, 0 },
	{ "status", status_run, "fNjv", true, 1 },
	{ "why", why_run, "fNjSEuw", false, 0 },
	{ "report", report_run, "fNjSEuwt", false, 0 },
	{ "drains", drains_run, "fNjSEuw", false, 0 },
	{ "metrics", metrics_run, "fNo", true, 0 },
};

static enum outcome run(const struct command *command,
			const struct options *options)
{
	if (options_restrict(options, command->name, command->letters) < 0)
		return OUTCOME_TROUBLE;
	if (!command->looks_at_node)
		return command->run(options);
	if (!*options->operands || !options->operands[command->operands])
		return time_limit_run(command->run, options);
	complain("%s takes %s operand, but got \"%s\"", command->name,
		 command->operands ? "one" : "no",
		 options->operands[command->operands]);
	return OUTCOME_TROUBLE;
}

static enum outcome dispatch(struct options *options)
{
	const char *name = *options->operands;

	if (!name) {
		complain("name a command: check, selftest, status, why, "
			 "report, drains "
			 "or metrics; try --help");
		return OUTCOME_TROUBLE;
	}
	options->operands++;
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (!strcmp(commands[i].name, name))
			return run(&commands[i], options);
	complain("unknown command \"%s\"; try --help", name);
	return OUTCOME_TROUBLE;
}

int main(int argc, char **argv)
{
	enum outcome outcome = OUTCOME_FINE;
	struct options options;

	terminal_detect();
	json_on_no_memory = exit_for_memory;
	if (options_parse(&options, argc, argv) < 0)
		return OUTCOME_TROUBLE;
	if (options.help)
		help_print(*options.operands);
	else if (options.version)
		puts(BUILD_NAME);
	else
		outcome = dispatch(&options);
	return output_flush() < 0 ? OUTCOME_TROUBLE : (int)outcome;
}
