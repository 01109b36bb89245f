/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the plugins start in slurmd: the janitor's thread, and tracing. */
#ifndef CGROUP2X_JANITOR_SLURMD_H
#define CGROUP2X_JANITOR_SLURMD_H

/*
 * From each plugin's init(). Between them they start one janitor, which follows
 * slurmd if that becomes a daemon later. Only bad settings make these fail.
 */
int janitor_start_for_proctrack(void);
int janitor_start_for_task(void);

/* From fini(). Waits only briefly for work that is under way. */
void janitor_stop(void);

#endif
