/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cgroup2x selftest: run src/selftest/main.bash in place of this process. The
 * script takes the options as arguments, in a fixed order.
 */
#include "cli/commands.h"
#include "cli/node/node.h"
#include "cli/print/output.h"

static const char *or_empty(const char *value)
{
	return value ? value : "";
}

enum outcome selftest_run(const struct options *options)
{
	scoped_free struct node *node = node_create(options);
	scoped_free char *command = realpath("/proc/self/exe", NULL);
	const char *wanted = options->selection.nodes;

	if (*options->operands) {
		complain("selftest takes no operand, but got \"%s\"; name a "
			 "node with --nodelist",
			 *options->operands);
		return OUTCOME_TROUBLE;
	}
	if (options->config)
		setenv("SLURM_CONF", options->config, 1);
	execlp("bash", "bash", SELFTEST_DIR "/main.bash", or_empty(command),
	       wanted ? wanted : node->name, or_empty(options->partition),
	       or_empty(options->account), or_empty(options->reservation),
	       options->drain ? "drain" : "", options->json ? "json" : "",
	       (char *)NULL);
	complain("cannot run bash: %s", error_word(last_error()).str);
	return OUTCOME_TROUBLE;
}
