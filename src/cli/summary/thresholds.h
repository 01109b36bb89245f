/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers. */
#ifndef CGROUP2X_CLI_SUMMARY_THRESHOLDS_H
#define CGROUP2X_CLI_SUMMARY_THRESHOLDS_H

/* An exit is soon after the timeout within this, or within the timeout again.
 */
#define SOON_AFTER_MS 120000

#endif
