/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers for keeping track of what jobs leave on a node. */
#ifndef CGROUP2X_LEFTOVERS_THRESHOLDS_H
#define CGROUP2X_LEFTOVERS_THRESHOLDS_H

#include <stdint.h>

/*
 * The least shared memory that counts as left behind. A smaller amount may be
 * an error of the kernel's counters, or just a log on tmpfs.
 */
#define LEFTOVER_BYTES_MIN (UINT64_C(1) << 20)

/*
 * The most entries of one kind that ledger_trim() leaves. It removes the
 * oldest, so that SlurmdSpoolDir cannot fill up.
 */
#define LEDGER_ENTRIES_MAX 256

#endif
