/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The made-up clock, and the order in which the models act. */
#include "world.h"

#include <stdio.h>

#include "unit/support/scratch.h"
#include "unit/support/unit.h"

#include "janitor/thresholds.h"

#define BOOT_MS (1000 * SECOND_MS)
#define EPOCH_MS (1800000000 * SECOND_MS)
/* No action is later than this, and no fault lasts longer. */
#define FAULTS_MS (400 * SECOND_MS)
/* A question, a registration, and two each of KillWait and the timeout. */
#define HEALING_MS (RETRY_CAP_MS + 400 * SECOND_MS)

struct world world;

int64_t pick(int64_t least, int64_t most)
{
	return draw(&world.random, least, most);
}

void trace(const char *format, ...)
{
	va_list args;

	if (!world.is_traced || world.failure.length)
		return;
	printf("%9.3f  ", (double)(world.now_ms - world.start_ms) / SECOND_MS);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void violate(const char *format, ...)
{
	va_list args;

	if (world.failure.length)
		return;
	va_start(args, format);
	text_vadd(&world.failure, format, args);
	va_end(args);
}

bool is_due(int64_t time_ms)
{
	if (time_ms > world.now_ms)
		world.next_ms = MIN(world.next_ms, time_ms);
	return time_ms <= world.now_ms;
}

/* While the janitor is in the midst of its work, slurmd cannot be restarted. */
static void act_history(bool with_janitor)
{
	const struct history *history = world.history;

	while (world.next_action < history->count) {
		const struct action *action =
			&history->actions[world.next_action];

		if ((!with_janitor && action->kind >= RESTART_SLURMD) ||
		    !is_due(world.start_ms + action->at_ms))
			return;
		world.next_action++;
		history_act(action);
	}
}

void world_run(int64_t until_ms, bool with_janitor)
{
	while (world.now_ms < until_ms && !world.failure.length) {
		world.next_ms = until_ms;
		act_history(with_janitor);
		kernel_act();
		FOR_EACH_STEP (step)
			stepd_act(step);
		controller_act();
		if (with_janitor || slurmd_is_up())
			slurmd_act();
		host_act();
		if (with_janitor)
			host_attend();
		check_deadlines();
		world.now_ms = MAX(world.now_ms, world.next_ms);
	}
}

const char *world_play(const struct history *history, bool is_traced)
{
	world = (struct world){ .history = history,
				.random = history->seed,
				.is_traced = is_traced,
				.start_ms = BOOT_MS,
				.now_ms = BOOT_MS,
				.node_clock_ms = EPOCH_MS,
				.controller_clock_ms = EPOCH_MS };
	put("spool/.keep", "");
	kernel_boot();
	checks_reset();
	controller_reset();
	slurmd_reset();
	host_reset();
	world_run(world.now_ms + FAULTS_MS + HEALING_MS, true);
	check_nothing_is_left();
	for (int job = 0; job < JOBS; job++)
		controller_end_job(job, false);
	world_run(world.now_ms + HEALING_MS, true);
	check_nothing_is_left();
	check_calls();
	host_stop_janitor();
	kernel_halt();
	remove_all("spool");
	return world.failure.length ? world.failure.str : NULL;
}
