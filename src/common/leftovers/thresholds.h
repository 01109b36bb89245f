/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_LEFTOVERS_THRESHOLDS_H
#define CGROUP2X_LEFTOVERS_THRESHOLDS_H

#include <stdint.h>

/* Less is within the error of the kernel's counters, or a log on tmpfs. */
#define LEFTOVER_BYTES_MIN (UINT64_C(1) << 20)

/* Beyond so many entries of a kind, the ledger forgets the oldest. */
#define LEDGER_ENTRIES_MAX 256

#endif
