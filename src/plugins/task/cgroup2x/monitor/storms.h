/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work: it tells rounds apart, and acts on the verdict. */
#ifndef CGROUP2X_TASK_MONITOR_STORMS_H
#define CGROUP2X_TASK_MONITOR_STORMS_H

#include "common/policy/round.h"
#include "common/policy/storm.h"
#include "plugins/task/cgroup2x/monitor/pause.h"

struct storms {
	struct watch *watch;
	struct storm_rule rule;
	struct storm history;
	struct pause pause;

	struct pidlist members; /* of the open round */
	struct round_tally tally;
	uint64_t gone; /* members found gone before this reading */
	int64_t read_ms; /* when the counters were last read */

	/* Gives POLLPRI when the step is suspended or resumed. */
	int suspend_fd;
	int64_t idle_ms; /* time spent paused or suspended */
	int64_t idle_since_ms;

	struct storm_verdict verdict; /* the latest, until it is reported */
	bool told_start;
	bool told_end;
};

void storms_open(struct storms *storms, struct watch *watch);
void storms_close(struct storms *storms);

/* Around each reading. own says that the kills were the step's own doing. */
void storms_before_reading(struct storms *storms);
void storms_after_reading(struct storms *storms, uint64_t kills, bool own,
			  int64_t now_ms);

/* Say what the last reading has led to, if that is news. */
void storms_report(struct storms *storms);

int64_t storms_next_look_ms(const struct storms *storms, int64_t now_ms);
void storms_lift_pause(struct storms *storms);

#endif
