/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's timetable for a step that is being ended. */
#include "common/policy/ending.h"

#include "common/util/base.h"
#include "common/util/clock.h"

/* slurmd allows this much even if KillWait is less. */
#define SLURMD_KILL_WAIT_MIN_MS 5000
/* A slurmstepd that is well gets this long to act before the janitor does. */
#define KILL_LEAD_MS 3000
#define DRAIN_LEAD_MS 5000
/* Slurm drains only after the program, which it gives 300 s. */
#define PROGRAM_MS 310000
#define PROGRAM_VIEW_MS 20000

/* When slurmd asks slurmstepd to kill, which starts Slurm's timer. */
static int64_t terminate_ms(const struct ending *ending)
{
	return ending->job_ended_ms +
	       MAX(ending->kill_wait_ms, SLURMD_KILL_WAIT_MIN_MS);
}

int64_t ending_since_ms(const struct ending *ending)
{
	/* Only slurmstepd itself can be left, and it has until the job's end.
	 */
	if (ending->emptied && ending->stepd_lives)
		return ending->job_over ?
			       MAX(terminate_ms(ending), ending->waiting_ms) :
			       0;
	if (ending->killed_ms && ending->waiting_ms)
		return MIN(ending->killed_ms, ending->waiting_ms);
	return MAX(ending->killed_ms, ending->waiting_ms);
}

int64_t ending_kill_ms(const struct ending *ending)
{
	if (!ending->stepd_lives)
		return ending->job_over || ending->waiting_ms ? 0 : NEVER_MS;
	if (!ending->job_over || ending->emptied)
		return NEVER_MS;
	/* Not job_ended_ms, which can be later than the start of this round. */
	if (ending->forfeits_grace)
		return 0;
	if (ending->stepd_failing)
		return ending->job_ended_ms + ending->kill_wait_ms;
	/* slurmd itself may be waiting for a stuck step of the same job. */
	return ending_since_ms(ending) ? NEVER_MS :
					 terminate_ms(ending) + KILL_LEAD_MS;
}

/* When the step's last timeout began, or NEVER_MS while the job may go on. */
static int64_t clock_start_ms(const struct ending *ending)
{
	int64_t since_ms = ending_since_ms(ending);
	int64_t start_ms = NEVER_MS;

	if (!since_ms)
		return NEVER_MS;
	if (ending->waiting_ms && !(ending->emptied && ending->stepd_lives))
		start_ms = ending->waiting_ms;
	if (ending->job_over && ending->stepd_lives)
		return MIN(start_ms, MAX(since_ms, terminate_ms(ending)));
	return ending->job_over ? MIN(start_ms, since_ms) : start_ms;
}

int64_t ending_drain_ms(const struct ending *ending)
{
	int64_t start_ms = clock_start_ms(ending);

	if (start_ms == NEVER_MS)
		return NEVER_MS;
	return start_ms + ending->timeout_ms +
	       (ending->stepd_lives ? DRAIN_LEAD_MS : 0);
}

static int64_t view_around_ms(const struct ending *ending, int64_t start_ms,
			      int64_t viewed_ms)
{
	static const int64_t offsets_ms[] = { -3000, -800, 1300, 3000, 8000 };
	int64_t due_ms;

	if (!start_ms || start_ms == NEVER_MS)
		return NEVER_MS;
	due_ms = start_ms + ending->timeout_ms;
	for (size_t i = 0; i < COUNT_OF(offsets_ms); i++)
		if (due_ms + offsets_ms[i] > viewed_ms)
			return due_ms + offsets_ms[i];
	return ending->has_program && viewed_ms < due_ms + PROGRAM_MS ?
		       viewed_ms + PROGRAM_VIEW_MS :
		       NEVER_MS;
}

int64_t ending_view_ms(const struct ending *ending, int64_t viewed_ms)
{
	const int64_t starts_ms[] = { ending_since_ms(ending),
				      ending->waiting_ms,
				      clock_start_ms(ending) };
	int64_t first_ms = NEVER_MS;

	for (size_t i = 0; ending->stepd_lives && i < COUNT_OF(starts_ms);
	     i++) {
		int64_t view_ms =
			view_around_ms(ending, starts_ms[i], viewed_ms);

		first_ms = MIN(first_ms, view_ms);
	}
	return first_ms;
}
