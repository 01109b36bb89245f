/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The text of --help. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "common/util/base.h"

#define JSON_OPTION "      --json           print JSON\n"
#define NODE_OPTIONS                                      \
	"  -f, --config=FILE    the path of slurm.conf\n" \
	"  -N, --node=NAME      this node's NodeName, if not its host name\n"
#define SELECTION_OPTIONS                                          \
	"  -S, --since=TIME     leave out earlier records\n"       \
	"  -E, --until=TIME     leave out later records\n"         \
	"  -u, --user=LIST      only the records of these users\n" \
	"  -w, --nodelist=LIST  only the records of these nodes\n"
#define ABOUT_RECORDS                                                        \
	"\nA FILE holds event records, and may be compressed; - is stdin.\n" \
	"Without one, this node's log is read, with its rotated files.\n"    \
	"TIME is as for sacct, or an age such as 90m or 7d.\n"
#define RECORD_OPTIONS SELECTION_OPTIONS JSON_OPTION NODE_OPTIONS ABOUT_RECORDS

static const char overview[] =
	"Usage: cgroup2x COMMAND [OPTION...]\n"
	"Check a node for the cgroup2x plugins, and see what they did.\n"
	"\n"
	"  check     can this node run the plugins, and does it?\n"
	"  selftest  prove that with real jobs\n"
	"  status    the steps on this node, and what is stuck\n"
	"  why       what happened to a job\n"
	"  report    incidents in sum, and the verdict on a trial\n"
	"  drains    which nodes drained, why, and which are still out\n"
	"  metrics   Prometheus text for node_exporter\n"
	"\n"
	"Each command has its own --help. cgroup2x --version prints the "
	"version.\n";

static const struct {
	const char *command;
	const char *text;
} pages[] = {
	{ "check",
	  "Usage: cgroup2x check [OPTION...]\n"
	  "Say whether this node can run the plugins, and whether it does.\n"
	  "Each problem comes with its fix.\n"
	  "\n"
	  "  -v, --verbose        also list the checks that pass, and all "
	  "settings\n"
	  "      --strict         fail on warnings too\n" JSON_OPTION
		  NODE_OPTIONS "\n"
	  "Exit status: 0 no error; 1 an error; 2 bad usage.\n" },
	{ "selftest",
	  "Usage: cgroup2x selftest [OPTION...]\n"
	  "Prove a switched node with a few small jobs, in about three "
	  "minutes.\n"
	  "\n"
	  "  -w, --nodelist=NODE      the node to test, if not this one\n"
	  "  -p, --partition=NAME     as for srun\n"
	  "  -A, --account=NAME       as for srun\n"
	  "      --reservation=NAME   as for srun\n"
	  "      --drain              also drain the node with a stuck "
	  "process, and\n"
	  "                           return it; run this as root on the idle "
	  "node\n"
	  "      --json               print JSON\n"
	  "  -f, --config=FILE        the path of slurm.conf\n"
	  "\n"
	  "Exit status: 0 no test failed; 1 a test failed; 2 the tests could "
	  "not run.\n" },
	{ "status", "Usage: cgroup2x status [OPTION...] [JOB]\n"
		    "Show the steps on this node, what is stuck, and what to "
		    "do about it.\n"
		    "\n"
		    "  -v, --verbose        also show page cache, peak and "
		    "memory pressure\n" JSON_OPTION NODE_OPTIONS "\n"
		    "Exit status: 0 all is well; 1 a step is stuck or left "
		    "over; 2 trouble.\n" },
	{ "why",
	  "Usage: cgroup2x why [OPTION...] JOB[.STEP] [FILE...]\n"
	  "Show what happened to a job, such as 17, 1005_2 or 123+1.\n"
	  "\n" RECORD_OPTIONS "\n"
	  "Exit status: 0 there are records; 1 there is none; 2 trouble.\n" },
	{ "report", "Usage: cgroup2x report [OPTION...] [FILE...]\n"
		    "Sum up the incidents of a node or a cluster. After a "
		    "trial with Enforce=no,\n"
		    "this opens with what enforcing would have changed.\n"
		    "\n"
		    "      --top=COUNT      rows in each table: 10 by default, "
		    "and 0 for all\n" RECORD_OPTIONS "\n"
		    "Exit status: 0 the report is whole; 2 trouble.\n" },
	{ "drains", "Usage: cgroup2x drains [OPTION...] [FILE...]\n"
		    "Show which nodes drained and why, and ask sinfo which are "
		    "still out.\n"
		    "\n" RECORD_OPTIONS "\n"
		    "Exit status: 0 all are back; 1 a node is still out, or "
		    "sinfo cannot say and\n"
		    "its drain has no end on record; 2 trouble.\n" },
	{ "metrics",
	  "Usage: cgroup2x metrics [OPTION...]\n"
	  "Print metrics for the textfile collector of node_exporter.\n"
	  "\n"
	  "  -o, --output=FILE    replace FILE in one step\n" NODE_OPTIONS "\n"
	  "Exit status: 0 all was collected; 2 trouble.\n" },
};

void help_print(const char *command)
{
	const char *text = overview;

	for (size_t i = 0; command && i < COUNT_OF(pages); i++)
		if (!strcmp(pages[i].command, command))
			text = pages[i].text;
	fputs(text, stdout);
}
