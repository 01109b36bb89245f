/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The times by which the command tells one drain from the next in the records.
 */
#ifndef CGROUP2X_CLI_DRAIN_THRESHOLDS_H
#define CGROUP2X_CLI_DRAIN_THRESHOLDS_H

#include <stdint.h>

/*
 * After this long without a record, a node's stuck steps are presumed gone. The
 * janitor writes "still_drained" every hour while one keeps the node drained,
 * provided that slurmd and the controller are up. Five minutes are added in
 * case that record is late.
 */
#define DRAIN_SILENCE_MS (INT64_C(65) * 60 * 1000)

/*
 * Two records that are further apart than this may have a reboot between them.
 * A reboot and then a new step's UnkillableStepTimeout take longer, while the
 * records of a single event are much closer together.
 */
#define DRAIN_REBOOT_MS 120000

/*
 * A drain that starts this soon after another has ended can still belong to the
 * same incident. The clocks of two nodes differ, and a node that drains just as
 * an outage ends may record that only after the others have recovered.
 */
#define INCIDENT_GAP_MS 120000

#endif
