/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What slurmd, the janitor and the cgroup2x command must agree on.
 *
 * The janitor's standard input and standard output are sockets to slurmd. Both
 * are SOCK_SEQPACKET, so each message arrives whole and by itself.
 *
 * On standard input, the janitor gets BUILD_NAME and then a struct node_config.
 * It exits if the name is not that of its own build, and when slurmd closes the
 * socket.
 *
 * Before Slurm 23.11, slurmd is reconfigured in place, and does not tell its
 * plugins. There the janitor sends a byte on that same socket whenever it
 * wakes. slurmd then checks its configuration. It replaces the janitor if that
 * has changed, and otherwise sends the byte back.
 *
 * Each message on standard output is a line for slurmd's log. The janitor's own
 * lines start with a digit, which is their report_level. slurmd logs any other
 * line, such as one from Slurm's library, as an error.
 */
#ifndef CGROUP2X_JANITOR_PROTOCOL_H
#define CGROUP2X_JANITOR_PROTOCOL_H

#define BUILD_NAME \
	"cgroup2x " CGROUP2X_VERSION " (built for Slurm " BUILT_FOR_SLURM ")"

/*
 * The janitor's state file, in SlurmdSpoolDir. The janitor saves it after each
 * read of the node's state. From the file's time, the command can thus tell
 * whether the node may have been drained since it last asked sinfo.
 */
#define STATE_FILE "cgroup2x.state"

/*
 * The two reasons with which Slurm's timer drains a node begin with these
 * words. The janitor's reasons begin with DRAIN_PREFIX too.
 */
#define DRAIN_PREFIX "Kill task failed"
#define HUNG_LAUNCH_PREFIX "Job step not running"

#endif
