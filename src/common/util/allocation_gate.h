/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A hook that lets a thread wait before it makes the kernel allocate memory,
 * for example by opening, reading or writing a file.
 *
 * slurmstepd is charged for such memory under its job's limit. While the job is
 * at that limit, the allocation could set off one more OOM kill. The task
 * plugin's monitor therefore sets a gate that waits for free memory. Nothing
 * else sets one.
 */
#ifndef CGROUP2X_UTIL_ALLOCATION_GATE_H
#define CGROUP2X_UTIL_ALLOCATION_GATE_H

struct allocation_gate {
	void (*wait)(struct allocation_gate *gate); /* called from any thread */
};

/*
 * Set the gate. NULL removes it, and then this returns only once no thread is
 * using the old gate, which may then be freed.
 */
void allocation_gate_set(struct allocation_gate *gate);

/*
 * Call the gate's wait, if a gate is set. The functions of file.h do this
 * before they open, read or write a file, apart from fd_close_above().
 */
void allocation_gate_pass(void);

#endif
