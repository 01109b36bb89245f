/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The tuned numbers for starting the janitor from slurmd, and keeping it
 * running.
 */
#ifndef CGROUP2X_SLURM_THRESHOLDS_H
#define CGROUP2X_SLURM_THRESHOLDS_H

/*
 * The wait before the janitor's first start. When a plugin's init() runs,
 * slurmd has yet to load its other plugins and to end any earlier slurmd. This
 * is also the first wait before a restart, which doubles at each failure.
 */
#define JANITOR_START_DELAY_MS 1000

/*
 * The longest that slurmd's exit waits for the janitor to end. The janitor may
 * be blocked, and must not hold slurmd up.
 */
#define JANITOR_STOP_WAIT_MS 500

/*
 * A janitor that has run for this long was working. If it then dies, the wait
 * before its restart goes back to JANITOR_START_DELAY_MS.
 */
#define JANITOR_STEADY_MS 10000

/*
 * The longest wait before a restart. A janitor that keeps failing then costs
 * one line in the log a minute.
 */
#define JANITOR_RESTART_CAP_MS 60000

/*
 * The size of the socket buffers for the janitor's log lines and for its
 * records. Each holds about a thousand while their destination hangs.
 */
#define JANITOR_BUFFER_BYTES (1 << 20)

#endif
