/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The priority of the work that has to be on time. In an outage, slurmd has a
 * busy thread for each job that will not end. At their priority, the janitor's
 * reads around Slurm's timer would come seconds late.
 */
#ifndef CGROUP2X_JANITOR_PRIORITY_H
#define CGROUP2X_JANITOR_PRIORITY_H

/*
 * Give the calling process JANITOR_NICE, or the nice value that the janitor got
 * from slurmd if that is lower. Children do not inherit it, so the site's
 * programs do not run ahead of jobs. Where raising is not allowed, as in some
 * containers, the priority stays as it is.
 */
void priority_raise(void);

#endif
