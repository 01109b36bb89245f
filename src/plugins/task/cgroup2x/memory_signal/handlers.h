/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processes of a step that can take a signal without harm. */
#ifndef CGROUP2X_TASK_MEMORY_SIGNAL_HANDLERS_H
#define CGROUP2X_TASK_MEMORY_SIGNAL_HANDLERS_H

#include "common/cgroup/stepcg.h"
#include "common/util/text.h"

/* Whether a child of parent, or with 0 any process, is a launcher. */
bool has_launcher(const struct stepcg *cg, pid_t parent);

/* These are for the processes that have a handler, and are no launchers. */
void handlers_name(const struct stepcg *cg, int number, struct text *names);
void handlers_signal(const struct stepcg *cg, int number);

#endif
