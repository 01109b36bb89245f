/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_CLI_THRESHOLDS_H
#define CGROUP2X_CLI_THRESHOLDS_H

/* For each of its two reads of configuration files. */
#define COMMAND_READ_MS 4000

/* For the stacks of one step, */
#define COMMAND_STEP_STACKS_MS 1000

/* and of all. */
#define COMMAND_ALL_STACKS_MS 4000

/* All of those and SETTLE_MS, with time to spare. */
#define COMMAND_LIMIT_MS 20000

/* A child that has answered and takes longer to exit has a stuck thread. */
#define COMMAND_EXIT_MS 1000

/* A step above its memory.high is looked at so often for a throttled thread. */
#define THROTTLE_LOOKS 10
#define THROTTLE_LOOK_MS 20

#endif
