/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holding a step still for a time, unless somebody signals it. */
#include "plugins/task/cgroup2x/monitor/pause.h"

#include <signal.h>

#include "common/cgroup/freezer.h"
#include "common/cgroup/notes.h"
#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/thresholds.h"

/* Those that people send; not those of timers, children or job control. */
#define WAKING_SIGNALS                                                   \
	(SIGNAL_BIT(SIGHUP) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT) | \
	 SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGUSR1) | SIGNAL_BIT(SIGUSR2))

/*
 * proctrack/cgroup2x thaws a step that it signals. But "scancel --batch" and a
 * terminal go around it, and the stock plugin knows nothing of pauses.
 */
static uint64_t pending_signals(const struct stepcg *cg)
{
	scoped_pidlist struct pidlist list = { 0 };
	uint64_t pending = 0;

	stepcg_processes(cg, REACH_JOB, &list);
	for (size_t i = 0; i < MIN(list.count, PAUSE_PROCESSES_MAX); i++) {
		struct proc_status status;

		if (proc_status_read(list.pids[i], &status) == 0)
			pending |= status.pending;
	}
	return pending & WAKING_SIGNALS;
}

bool pause_is_allowed(const struct pause *pause, const struct step *step,
		      int64_t now_ms)
{
	int64_t signalled_ms =
		MAX(pause->woken_ms, notes_latest_ms(step->cg, NOTE_TERM));

	return storm_may_pause(notes_time_ms(step->cg, NOTE_KILL), signalled_ms,
			       step->grace_ms, now_ms);
}

int pause_begin(struct pause *pause, const struct stepcg *cg, int64_t until_ms)
{
	int rc = stepcg_pause(cg, true);

	pause->until_ms = until_ms;
	if (rc < 0)
		pause_lift(pause, cg);
	else
		pause->pending = pending_signals(cg);
	return rc;
}

void pause_attend(struct pause *pause, const struct step *step, int64_t now_ms)
{
	const struct stepcg *cg = step->cg;

	if (!pause->until_ms)
		return;
	if (!stepcg_is_paused(cg) || (pending_signals(cg) & ~pause->pending))
		pause->woken_ms = now_ms;
	/* A cancel may also have come just before the freeze. */
	if (now_ms >= pause->until_ms || !pause_is_allowed(pause, step, now_ms))
		pause_lift(pause, cg);
}

int64_t pause_next_look_ms(const struct pause *pause, int64_t now_ms)
{
	return pause->until_ms ? MIN(pause->until_ms, now_ms + PAUSE_POLL_MS) :
				 NEVER_MS;
}

void pause_lift(struct pause *pause, const struct stepcg *cg)
{
	for (int i = 0; pause->until_ms && i < FREEZER_TRIES; i++) {
		int rc = stepcg_pause(cg, false);

		if (rc == 0 || rc == -EOPNOTSUPP)
			pause->until_ms = 0;
	}
	if (pause->until_ms)
		pause->until_ms = clock_now_ms() + PAUSE_POLL_MS;
}
