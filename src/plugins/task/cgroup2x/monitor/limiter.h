/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storm limiter at work: it tells rounds apart, and acts on the verdict. */
#ifndef CGROUP2X_TASK_MONITOR_LIMITER_H
#define CGROUP2X_TASK_MONITOR_LIMITER_H

#include "common/policy/round.h"
#include "common/policy/storm.h"
#include "plugins/task/cgroup2x/monitor/pause.h"

struct limiter {
	struct step *step;
	struct storm_rule rule;
	struct storm history;
	struct pause pause;

	struct pidlist members; /* of the open round */
	struct round_count count;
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

void limiter_open(struct limiter *limiter, struct step *step);
void limiter_close(struct limiter *limiter);

/* Around each reading. own says that the kills were the step's own doing. */
void limiter_before_reading(struct limiter *limiter);
void limiter_after_reading(struct limiter *limiter, uint64_t kills, bool own,
			   int64_t now_ms);

/* Say what the last reading has led to, if that is news. */
void limiter_report(struct limiter *limiter);

int64_t limiter_next_look_ms(const struct limiter *limiter, int64_t now_ms);
bool limiter_is_pausing(const struct limiter *limiter);
void limiter_lift_pause(struct limiter *limiter);

#endif
