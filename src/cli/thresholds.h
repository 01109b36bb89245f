/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How long the command waits when it looks at the node. It is run when
 * something hangs, and must still return.
 */
#ifndef CGROUP2X_CLI_THRESHOLDS_H
#define CGROUP2X_CLI_THRESHOLDS_H

/*
 * The longest wait for one read of configuration: Slurm's files, PluginDir with
 * cgroup2x.conf, or the path of EventProgram. A working file system answers
 * much sooner, and several such waits must fit into COMMAND_LIMIT_MS.
 */
#define COMMAND_READ_MS 4000

/*
 * The longest wait for the evidence of one stuck step, or for the list of
 * mounts that do not answer. It is short so that one read that blocks leaves
 * time for the other steps.
 */
#define COMMAND_STEP_STACKS_MS 1000

/*
 * The longest wait for the evidence of all steps together. One outage can leave
 * hundreds stuck, and the answer must still come within COMMAND_LIMIT_MS.
 */
#define COMMAND_ALL_STACKS_MS 4000

/*
 * The time after which "check", "status" and "metrics" give up. It covers two
 * reads of configuration, the evidence and the second look after SETTLE_MS,
 * with time to spare. It does not cover the worst case of "metrics", which can
 * also wait for the path of EventProgram and for sinfo.
 */
#define COMMAND_LIMIT_MS 20000

/*
 * How long the child that did the work has to exit. A child that takes longer
 * has a thread that is stuck in the kernel, so more waiting would not help.
 */
#define COMMAND_EXIT_MS 1000

/*
 * How many times a step above its memory.high is searched for a throttled
 * thread, and the pause between two looks. Such a thread runs for a moment
 * between its sleeps, so a single look can miss it.
 */
#define THROTTLE_LOOKS 10
#define THROTTLE_LOOK_MS 20

#endif
