/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plugin's one thread in slurmd, which does a round of work now and then. */
#ifndef CGROUP2X_SLURM_SERVICE_H
#define CGROUP2X_SLURM_SERVICE_H

#include <stdint.h>

struct service_work {
	const char *name;
	void *(*create)(void); /* NULL, with destroy, if there is no state */
	/* Returns how long to sleep before the next round. */
	int64_t (*round)(void *state);
	void (*destroy)(void *state);
};

/* From init(). The thread follows slurmd if that becomes a daemon later. */
int service_start(const struct service_work *work);

/* From fini(). Waits only briefly for a round that is under way. */
void service_stop(void);

#endif
