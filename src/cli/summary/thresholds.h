/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The numbers behind the report's advice on UnkillableStepTimeout. */
#ifndef CGROUP2X_CLI_SUMMARY_THRESHOLDS_H
#define CGROUP2X_CLI_SUMMARY_THRESHOLDS_H

/*
 * A step that exits within this time after UnkillableStepTimeout, or within a
 * second such timeout if that is longer, would have been saved by a longer one.
 * It is meant to cover a file server's failover. A longer wait is an outage.
 */
#define SOON_AFTER_MS 120000

#endif
