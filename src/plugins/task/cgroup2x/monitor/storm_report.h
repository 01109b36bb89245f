/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The words for a storm. */
#ifndef CGROUP2X_TASK_MONITOR_STORM_REPORT_H
#define CGROUP2X_TASK_MONITOR_STORM_REPORT_H

#include "plugins/task/cgroup2x/step.h"

void storm_report(const struct step *step, const struct storm_rule *rule,
		  const struct storm_verdict *verdict);

#endif
