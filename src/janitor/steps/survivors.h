/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looking for the threads of a step that have outlived SIGKILL. */
#ifndef CGROUP2X_JANITOR_STEPS_SURVIVORS_H
#define CGROUP2X_JANITOR_STEPS_SURVIVORS_H

#include "janitor/steps/tracked_step.h"

/*
 * Fill turn->survivors, and set the step's finding and may_have_helpers. This
 * also arranges for another turn when what it has found exits, or when it needs
 * a second look to be sure.
 */
void survivors_look(struct turn *turn);

#endif
