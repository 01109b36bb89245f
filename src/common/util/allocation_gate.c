/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hook that lets a thread wait before the kernel allocates memory for it. */
#include "common/util/allocation_gate.h"

#include "common/util/clock.h"

static struct allocation_gate *_Atomic current;
static _Atomic unsigned int passing; /* threads in allocation_gate_pass() */

void allocation_gate_set(struct allocation_gate *gate)
{
	current = gate;
	while (!gate && passing)
		clock_sleep_ms(1);
}

void allocation_gate_pass(void)
{
	struct allocation_gate *gate;

	passing++;
	gate = current;
	if (gate)
		gate->wait(gate);
	passing--;
}
