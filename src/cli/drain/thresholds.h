/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_CLI_DRAIN_THRESHOLDS_H
#define CGROUP2X_CLI_DRAIN_THRESHOLDS_H

#include <stdint.h>

/* A drain whose step is stuck has a record every hour. This allows for delay.
 */
#define DRAIN_SILENCE_MS (INT64_C(65) * 60 * 1000)

/* A reboot and a timeout take longer. Records of one moment are closer. */
#define DRAIN_REBOOT_MS 120000

#endif
