/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One turn of a step: learn its facts, and carry out what life.h says is due.
 * This is the only place that stores the state which life_decide() has chosen.
 */
#ifndef CGROUP2X_JANITOR_STEPS_TURN_H
#define CGROUP2X_JANITOR_STEPS_TURN_H

#include "janitor/steps/tracked_step.h"

/*
 * This also sets step->due_ms. Returns true if it has just found a later run at
 * the step's path. That run needs a tracked_step of its own.
 */
bool turn_take(struct tracked_step *step, const struct context *context);

#endif
