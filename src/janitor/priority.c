/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The priority of the work that has to be on time. */
#include "janitor/priority.h"

#include <sched.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "janitor/thresholds.h"

void priority_raise(void)
{
	/* A child starts at nice 0, and learns its parent's value from this. */
	static int nice_value = JANITOR_NICE;
	const int inherited = getpriority(PRIO_PROCESS, 0);
	const int policy = SCHED_OTHER | SCHED_RESET_ON_FORK;
	const struct sched_param none = { 0 };

	nice_value = MIN(nice_value, inherited);
	if (sched_setscheduler(0, policy, &none) == 0)
		setpriority(PRIO_PROCESS, 0, nice_value);
}
