/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The priority of the work that has to be on time. */
#include "janitor/priority.h"

#include <sched.h>
#include <sys/resource.h>

#include "janitor/thresholds.h"

void priority_raise(void)
{
	const int policy = SCHED_OTHER | SCHED_RESET_ON_FORK;
	const struct sched_param none = { 0 };

	if (sched_setscheduler(0, policy, &none) == 0 &&
	    getpriority(PRIO_PROCESS, 0) > JANITOR_NICE)
		setpriority(PRIO_PROCESS, 0, JANITOR_NICE);
}
