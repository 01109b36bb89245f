/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A place to wait before work for which the kernel allocates memory, such as
 * opening, reading or writing a file. slurmstepd is charged for that memory
 * under its job's limit. Only the task plugin's monitor ever sets a wait.
 */
#ifndef CGROUP2X_UTIL_ALLOCATION_GATE_H
#define CGROUP2X_UTIL_ALLOCATION_GATE_H

struct allocation_gate {
	void (*wait)(struct allocation_gate *gate); /* from any thread */
};

/* NULL removes the gate, and returns once no thread is at it. */
void allocation_gate_set(struct allocation_gate *gate);

void allocation_gate_pass(void);

#endif
