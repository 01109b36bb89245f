/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A place to wait before work for which the kernel allocates memory. */
#include "common/util/allocation_gate.h"

static struct allocation_gate *_Atomic current;

void allocation_gate_set(struct allocation_gate *gate)
{
	current = gate;
}

void allocation_gate_pass(void)
{
	struct allocation_gate *gate = current;

	if (gate)
		gate->wait(gate);
}
