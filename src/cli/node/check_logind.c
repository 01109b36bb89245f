/* SPDX-License-Identifier: GPL-2.0-or-later */
/* systemd-logind, which can remove the shared memory of a running job. */
#include <string.h>

#include "cli/filter.h"
#include "cli/node/checks.h"

void check_logind(struct findings *findings)
{
	static const char *const argv[] = { "systemd-analyze", "--no-pager",
					    "cat-config", "systemd/logind.conf",
					    NULL };
	/* logind makes this folder when it starts. */
	scoped_free char *conf =
		access("/run/systemd/seats", F_OK) ? NULL : filter_output(argv);
	const char *line = conf ? text_last(conf, "\nRemoveIPC") : NULL;
	const char *value;

	if (!conf)
		return;
	/* The file that comes with logind has each default as a comment. */
	if (!line)
		line = strstr(conf, "\n#RemoveIPC");
	value = line ? line + strcspn(line, "=") : "yes";
	value += strspn(value, "= \t");
	if (strchr("nNfF0", *value) ||
	    !strncasecmp(value, "off", strlen("off")))
		findings_add(findings, "remove_ipc", SEVERITY_OK,
			     "logind has RemoveIPC=no");
	else
		text_add(findings_add(findings, "remove_ipc", SEVERITY_WARNING,
				      "logind has RemoveIPC=yes: when a user's "
				      "last login ends, it removes the shared "
				      "memory of that user's running jobs"),
			 "Set RemoveIPC=no in /etc/systemd/logind.conf, and "
			 "restart systemd-logind");
}
