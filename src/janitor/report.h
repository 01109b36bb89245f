/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The janitor's reporter. Lines go to slurmd on standard output. Records go to
 * a child, which writes all that it has been sent even if the janitor dies.
 */
#ifndef CGROUP2X_JANITOR_REPORT_H
#define CGROUP2X_JANITOR_REPORT_H

#include "common/report/reporter.h"
#include "common/settings/node_config.h"

struct reporter *janitor_reporter(const struct node_config *config);

#endif
