/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Between slurmd and the janitor. Both are sockets that keep messages apart.
 *
 * On its standard input the janitor gets BUILD_NAME, and then the node's
 * configuration. It exits when that socket ends. Before Slurm 23.11 it sends a
 * byte there whenever it wakes, to have slurmd look for a reconfigure. slurmd
 * then replaces the janitor, or sends the byte back.
 *
 * Each message on its standard output is a line for the log. One that starts
 * with a report_level as a digit is ours. Any other is from the C library or
 * Slurm's.
 */
#ifndef CGROUP2X_JANITOR_PROTOCOL_H
#define CGROUP2X_JANITOR_PROTOCOL_H

#define BUILD_NAME \
	"cgroup2x " CGROUP2X_VERSION " (built for Slurm " BUILT_FOR_SLURM ")"

/* In SlurmdSpoolDir. The command sees from its time whether the node may be
 * drained. */
#define STATE_FILE "cgroup2x.state"

/* How Slurm's kill timer begins its reasons. Ours begin with the first. */
#define DRAIN_PREFIX "Kill task failed"
#define HUNG_LAUNCH_PREFIX "Job step not running"

#endif
