/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's reporter. reporter.h says why it differs from slurmstepd's.
 * Messages to the user are dropped, since the janitor has no way to reach one.
 */
#ifndef CGROUP2X_JANITOR_REPORT_H
#define CGROUP2X_JANITOR_REPORT_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

/* Set up the process's one reporter, and return it. This cannot fail. */
struct reporter *janitor_reporter(const struct node_config *config);

#endif
